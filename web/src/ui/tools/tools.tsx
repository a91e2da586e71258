import { useRef } from "preact/hooks";
import { showTool, type Tool, tool } from "../../state/workspace.js";
import { CompareTool } from "./compare.js";
import { ModelTool } from "./model.js";
import { PythonTool } from "./python.js";
import { SaveTool } from "./save.js";

const PANELS = { Python: PythonTool, Model: ModelTool, Compare: CompareTool, Save: SaveTool };
const NAMES = Object.keys(PANELS) as Tool[];

export function Tools() {
  // A panel is made when it is first shown, and then keeps its state.
  const visited = useRef(new Set<Tool>()).current.add(tool.value);

  function onKeyDown({ key }: KeyboardEvent) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!step) return;
    showTool(NAMES.at((NAMES.indexOf(tool.value) + step) % NAMES.length) as Tool);
    document.getElementById(`tab-${tool.value}`)?.focus();
  }

  return (
    <section class="tools" aria-label="Tools">
      <div role="tablist" onKeyDown={onKeyDown}>
        {NAMES.map((name) => (
          <button
            type="button"
            role="tab"
            id={`tab-${name}`}
            aria-selected={name === tool.value}
            tabIndex={name === tool.value ? 0 : -1}
            onClick={() => showTool(name)}
          >
            {name}
          </button>
        ))}
      </div>
      {NAMES.map((name) => {
        const Panel = PANELS[name];
        return (
          <div role="tabpanel" aria-labelledby={`tab-${name}`} hidden={name !== tool.value}>
            {visited.has(name) && <Panel />}
          </div>
        );
      })}
    </section>
  );
}
