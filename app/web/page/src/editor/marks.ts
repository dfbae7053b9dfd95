// Shows what the lab says about lines: findings, compile errors, the arrow, breakpoints and notes in the gutter.
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import {
  type EditorState,
  type Extension,
  type Line,
  type Range,
  RangeSet,
  type RangeValue,
  StateEffect,
  StateField,
  type TransactionSpec,
} from "@codemirror/state";
import { Decoration, EditorView, gutter, gutterLineClass, GutterMarker } from "@codemirror/view";

import type { CodeState } from "../protocol.ts";

/** A set of ranges that the server replaces whole, and that follows the text between times. */
function replaceable<Value extends RangeValue>() {
  const replace = StateEffect.define<Range<Value>[]>();
  const field = StateField.define<RangeSet<Value>>({
    create: () => RangeSet.empty as RangeSet<Value>,
    update(ranges, { effects, changes }) {
      const effect = effects.find((one) => one.is(replace));
      return effect ? RangeSet.of(effect.value, true) : ranges.map(changes);
    },
  });
  return { replace, field };
}

class Marker extends GutterMarker {
  readonly #text: string;

  constructor(elementClass: string, text = "") {
    super();
    this.elementClass = elementClass;
    this.#text = text;
    if (text) this.toDOM = () => document.createTextNode(text);
  }

  override eq(other: Marker): boolean {
    return this.elementClass === other.elementClass && this.#text === other.#text;
  }
}

const lineStyles = replaceable<Decoration>();
const gutterStyles = replaceable<GutterMarker>();
const gutterNotes = replaceable<GutterMarker>();

export const lineMarks: Extension = [
  lineStyles.field,
  gutterStyles.field,
  gutterNotes.field,
  EditorView.decorations.from(lineStyles.field),
  gutterLineClass.from(gutterStyles.field),
  gutter({ class: "gutter-notes", markers: (view) => view.state.field(gutterNotes.field) }),
];

export function lineNumbered({ doc }: EditorState, number: number | null): Line | null {
  return number !== null && number >= 1 && number <= doc.lines ? doc.line(number) : null;
}

function diagnosticOf(line: Line, { tone, label, tip }: CodeState["marks"][number]): Diagnostic {
  return {
    from: line.to - line.text.trimStart().length,
    to: line.to,
    severity: tone === "error" || tone === "warning" ? tone : "info",
    message: tip.filter(Boolean).join("\n").replaceAll("`", "") || label,
  };
}

/** Returns the changes that mark the lines of `state`, whose text must be the one that `code` describes. */
export function marking(state: EditorState, code: CodeState): TransactionSpec[] {
  const at = <Value extends RangeValue>(number: number | null, value: Value): Range<Value>[] => {
    const line = lineNumbered(state, number);
    return line ? [value.range(line.from)] : [];
  };
  const firstMarks = code.marks.filter((mark) => code.marks.find(({ line }) => line === mark.line) === mark);
  const lines = [
    ...firstMarks.flatMap(({ line, tone, label }) =>
      at(line, Decoration.line({ class: "marked", attributes: { "data-tone": tone, "data-label": label } })),
    ),
    ...at(code.currentLine, Decoration.line({ class: "current" })),
    ...at(code.hoveredLine, Decoration.line({ class: "current" })),
  ];
  const numbers = [
    ...at(code.currentLine, new Marker("arrow")),
    ...(code.breakpoints ?? []).flatMap((line) => at(line, new Marker("breakpoint"))),
  ];
  const notes = code.gutter.flatMap(({ line, text, tone }) => at(line, new Marker(tone, text)));
  const effects = [
    lineStyles.replace.of(lines),
    gutterStyles.replace.of(numbers),
    gutterNotes.replace.of(notes),
  ];
  const diagnostics = code.marks.flatMap((mark) => {
    const line = lineNumbered(state, mark.line);
    return line ? [diagnosticOf(line, mark)] : [];
  });
  return [{ effects }, setDiagnostics(state, diagnostics)];
}
