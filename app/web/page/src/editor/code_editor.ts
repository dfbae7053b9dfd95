import { isolateHistory } from "@codemirror/commands";
import { Annotation, type ChangeSpec, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";

import type { Drafts } from "../client/drafts.ts";
import type { LabClient } from "../client/lab_client.ts";
import type { CodeState, Document } from "../protocol.ts";
import { editing } from "./editing.ts";
import { codeHelp } from "./help.ts";
import { lineMarks, lineNumbered, marking } from "./marks.ts";
import { cudaSyntax } from "./syntax.ts";

/** Marks a change that was not typed here, and so must not be sent back. */
const fromElsewhere = Annotation.define<true>();

/** Replaces only the part in which two texts differ, so that the cursor stays in place. */
function difference(before: string, after: string): ChangeSpec {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) ++head;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) ++tail;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

/** The server's Content-Security-Policy admits CodeMirror's styles by this nonce. */
function styleNonce(): Extension {
  return EditorView.cspNonce.of(
    document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "",
  );
}

/** Keeps a CodeMirror in step with the lab's document. Each file keeps its own cursor and history. */
export class CodeEditor {
  readonly view: EditorView;
  readonly #lab: LabClient;
  readonly #drafts: Drafts;
  readonly #states = new Map<string, EditorState>();
  #shown = "";
  #text = "";
  #marked: CodeState | null = null;
  #arrowLine: number | null = null;
  #openStep = "";

  constructor(lab: LabClient, drafts: Drafts) {
    this.#lab = lab;
    this.#drafts = drafts;
    this.view = new EditorView({ extensions: styleNonce() });
    // This listens directly, with no render between, so that no keystroke can fall on an outdated text.
    drafts.subscribe(() => queueMicrotask(() => this.#follow()));
    lab.onReply(({ line }) => this.#visit(line));
  }

  #follow(): void {
    const document = this.#drafts.shown();
    if (!document) return;
    this.#showFile(document);
    if (document.text !== this.#text) {
      this.#text = document.text;
      this.view.dispatch({
        changes: difference(this.view.state.doc.toString(), document.text),
        annotations: [fromElsewhere.of(true), isolateHistory.of("full")],
      });
    }
    const { code, document: known } = this.#lab.parts;
    if (code && code !== this.#marked && known?.text === this.#text) {
      this.#marked = code;
      this.view.dispatch(...marking(this.view.state, code));
    }
    this.#followLesson();
  }

  #showFile(document: Document): void {
    const key = `${String(document.readOnly)} ${document.file}`;
    if (key === this.#shown) return;
    this.#states.set(this.#shown, this.view.state);
    const kept = this.#states.get(key);
    this.view.setState(
      kept ?? EditorState.create({ doc: document.text, extensions: this.#extensions(document) }),
    );
    // A hidden element cannot be scrolled, and the editor may be hidden until the next frame.
    requestAnimationFrame(() => this.view.scrollDOM.scrollTo(0, 0));
    if (kept) this.#scrollTo(kept.doc.lineAt(kept.selection.main.head).number);
    this.#shown = key;
    this.#text = this.view.state.doc.toString();
    this.#marked = null;
  }

  /** Brings the arrow into view when it moves, and a step's line when it is unfolded, unless the user is typing. */
  #followLesson(): void {
    const { code, steps, status } = this.#lab.parts;
    if (status?.screen !== "workbench") return;
    const step = steps?.steps.find(({ open }) => open);
    const openStep = `${status.generation} ${step?.line ? step.title : ""}`;
    const arrowLine = code?.currentLine ?? null;
    if (!this.view.hasFocus && openStep !== this.#openStep) this.#scrollTo(step?.line ?? null);
    if (!this.view.hasFocus && arrowLine !== this.#arrowLine) this.#scrollTo(arrowLine);
    this.#openStep = openStep;
    this.#arrowLine = arrowLine;
  }

  /** Scrolls only the editor, if a line is near or past an edge. CodeMirror's own way also moves the page. */
  #scrollTo(number: number | null): void {
    const read = ({ state, scrollDOM: { scrollTop, clientHeight } }: EditorView) => {
      const line = lineNumbered(state, number);
      if (!line) return null;
      const { top, bottom } = this.view.lineBlockAt(line.from);
      const isClear = top > scrollTop + clientHeight / 10 && bottom < scrollTop + clientHeight * 0.8;
      return isClear ? null : top - clientHeight / 3;
    };
    // The editor may have been hidden until now, so this waits for its lines to be measured.
    requestAnimationFrame(() =>
      this.view.requestMeasure({
        read,
        write: (top) => {
          if (top !== null) this.view.scrollDOM.scrollTo({ top });
        },
      }),
    );
  }

  #visit(number: number | null): void {
    const line = lineNumbered(this.view.state, number);
    if (!line) return;
    this.view.dispatch({ selection: { anchor: line.to - line.text.trimStart().length } });
    this.#scrollTo(number);
    // After a compile error there is nothing to look at but the code.
    if (this.#lab.parts.details?.failedToCompile) this.view.focus();
  }

  #toggleBreakpoint(position: number): boolean {
    const breakpoints = this.#lab.parts.code?.breakpoints;
    if (!breakpoints) return false;
    const line = this.view.state.doc.lineAt(position).number;
    this.#lab.send({ type: breakpoints.includes(line) ? "removeBreakpoint" : "setBreakpoint", line });
    return true;
  }

  #extensions({ file, readOnly }: Document): Extension {
    return [
      lineNumbers({ domEventHandlers: { click: (_view, line) => this.#toggleBreakpoint(line.from) } }),
      keymap.of([{ key: "F9", run: ({ state }) => this.#toggleBreakpoint(state.selection.main.head) }]),
      codeHelp(this.#lab.call),
      editing,
      cudaSyntax,
      lineMarks,
      styleNonce(),
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({
        "aria-label": `The code of ${file}`,
        "aria-describedby": "editor-keys",
        tabindex: "0",
      }),
      EditorView.domEventObservers({
        mousemove: (event, view) => {
          const block = view.lineBlockAtHeight(event.clientY - view.documentTop);
          this.#lab.setLitLine(view.state.doc.lineAt(block.from).number);
        },
        mouseleave: () => this.#lab.setLitLine(undefined),
        keydown: () => this.#lab.setLitLine(undefined),
      }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (!docChanged || transactions.some((one) => one.annotation(fromElsewhere))) return;
        this.#text = state.doc.toString();
        this.#drafts.edit(this.#text);
      }),
    ];
  }
}
