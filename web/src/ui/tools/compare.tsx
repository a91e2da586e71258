import { useState } from "preact/hooks";
import { CompareLayers } from "./compare-layers.js";
import { CompareTensors } from "./compare-tensors.js";

const MODES = { "Two tensors": CompareTensors, "Layer by layer": CompareLayers };

export function CompareTool() {
  const [mode, setMode] = useState<keyof typeof MODES>("Two tensors");
  const Panel = MODES[mode];
  return (
    <>
      <div class="row modes">
        {(Object.keys(MODES) as (typeof mode)[]).map((name) => (
          <button type="button" aria-pressed={name === mode} onClick={() => setMode(name)}>
            {name}
          </button>
        ))}
      </div>
      <Panel />
    </>
  );
}
