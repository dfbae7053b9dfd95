import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap } from "@codemirror/view";

/** CodeMirror lets a Tab that follows Escape leave the editor, so this is no trap for the keyboard. */
const tab = {
  key: "Tab",
  run: (view: EditorView) => acceptCompletion(view) || indentMore(view),
  shift: indentLess,
};

/** The usual habits of a code editor. Ctrl+Enter is left to the page, which runs the program. */
export const editing: Extension = [
  history(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  EditorView.lineWrapping,
  keymap.of([
    tab,
    ...closeBracketsKeymap,
    ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
    ...searchKeymap,
    ...historyKeymap,
    ...lintKeymap,
  ]),
];
