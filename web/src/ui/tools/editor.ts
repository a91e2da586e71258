import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { indentWithTab } from "@codemirror/commands";
import { python, pythonLanguage } from "@codemirror/lang-python";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Prec, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import { runCode } from "../../state/computing.js";
import { code, editCode } from "../../state/saved-code.js";
import { items } from "../../state/workspace.js";
import { shapeText } from "../format.js";

// Classes, so that the style sheet gives the colours for light and dark.
const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], class: "token-keyword" },
  { tag: [tags.string, tags.special(tags.string)], class: "token-string" },
  { tag: tags.number, class: "token-number" },
  { tag: tags.comment, class: "token-comment" },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName)],
    class: "token-call",
  },
]);

const setFailedLine = StateEffect.define<number | null>();
const failedLine = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const effect = effects.find((each) => each.is(setFailedLine));
    if (!effect) return docChanged ? Decoration.none : marks;
    if (!effect.value) return Decoration.none;
    const { from } = newDoc.line(Math.min(effect.value, newDoc.lines));
    return Decoration.set(Decoration.line({ class: "failed-line" }).range(from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

function tensorNames(context: CompletionContext) {
  const typed = context.matchBefore(/tensors(\[|\.tensor\()["'][^"']*/);
  if (!typed) return null;
  const options = items.value.map(({ key, dtype, shape }) => ({
    label: key,
    apply: JSON.stringify(key).slice(1, -1).replaceAll("'", "\\'"),
    detail: `${dtype} ${shapeText(shape)}`,
  }));
  return { from: typed.from + typed.text.search(/["']/) + 1, options };
}

export function createEditor(parent: HTMLElement): EditorView {
  const run = () => {
    runCode();
    return true;
  };
  return new EditorView({
    parent,
    doc: code.peek(),
    extensions: [
      Prec.highest(
        keymap.of([
          { key: "Mod-Enter", run },
          { key: "Ctrl-Enter", run },
        ]),
      ),
      basicSetup,
      // Enter ends the line, unless the user has moved to a completion.
      autocompletion({ selectOnOpen: false }),
      keymap.of([indentWithTab]),
      python(),
      pythonLanguage.data.of({ autocomplete: tensorNames }),
      indentUnit.of("    "),
      syntaxHighlighting(highlighting),
      failedLine,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Python code" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) editCode(state.doc.toString());
      }),
    ],
  });
}

export function markFailedLine(editor: EditorView, line: number | null): void {
  const { doc } = editor.state;
  const reveal = line ? [EditorView.scrollIntoView(doc.line(Math.min(line, doc.lines)).from)] : [];
  editor.dispatch({ effects: [setFailedLine.of(line), ...reveal] });
}

/** One step of the editor's history, so that it can be undone. */
export function replaceCode(editor: EditorView, text: string): void {
  editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } });
}
