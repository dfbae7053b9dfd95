// What the editor asks the lab about the code: names to complete, the call at the cursor, and a name's meaning.
import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, showTooltip, type Tooltip } from "@codemirror/view";

import type { Transport } from "../client/transport.ts";
import type { Completions } from "../protocol.ts";

const callHelpDelayMs = 150;

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function helpCard(heading: (Node | string)[], lines: string[]): HTMLElement {
  const card = element("div", element("code", ...heading), ...lines.map((line) => element("p", line)));
  card.className = "code-help";
  return card;
}

/** Help is a nicety, so a call that fails only means that there is none. */
function orNothing<T>(call: Promise<T>): Promise<T | null> {
  return call.catch(() => null);
}

function completion(call: Transport): Extension {
  const source = async ({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> => {
    const request = { text: state.doc.toString(), cursor: pos, asked: explicit };
    const found = await orNothing(call("api/complete", request));
    if (!found?.names.length) return null;
    const options = found.names.map(({ name, signature, help }) => ({
      label: name,
      info: () => helpCard([signature], [help]),
    }));
    return { from: found.from, to: found.to, options, filter: false };
  };
  return autocompletion({ override: [source], icons: false });
}

const setCallHelp = StateEffect.define<Tooltip | null>();
const callHelpField = StateField.define<Tooltip | null>({
  create: () => null,
  update(shown, { effects, changes }) {
    const effect = effects.find((one) => one.is(setCallHelp));
    return effect ? effect.value : shown && { ...shown, pos: changes.mapPos(shown.pos) };
  },
  provide: (field) => showTooltip.from(field),
});

function callTooltip({ signature, help, from, to }: NonNullable<Completions["call"]>, pos: number): Tooltip {
  const heading = [
    signature.slice(0, from),
    element("strong", signature.slice(from, to)),
    signature.slice(to),
  ];
  return { pos, above: true, create: () => ({ dom: helpCard(heading, [help]) }) };
}

/** Shows a call's signature while its arguments are typed. Moving the cursor by other means puts it away. */
function callHelp(call: Transport): Extension {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const show = (view: EditorView, tooltip: Tooltip | null) => {
    if (tooltip ?? view.state.field(callHelpField, false))
      view.dispatch({ effects: setCallHelp.of(tooltip) });
  };
  const ask = async (view: EditorView) => {
    const { doc, selection } = view.state;
    const cursor = selection.main.head;
    const found = await orNothing(call("api/complete", { text: doc.toString(), cursor, asked: false }));
    if (view.state.doc !== doc || view.state.selection.main.head !== cursor) return;
    show(view, found?.call && view.hasFocus ? callTooltip(found.call, doc.lineAt(cursor).from) : null);
  };
  const listener = EditorView.updateListener.of(({ view, transactions, selectionSet, focusChanged }) => {
    const isTyping = transactions.some((one) => one.isUserEvent("input") || one.isUserEvent("delete"));
    if (!isTyping && !selectionSet && !focusChanged) return;
    clearTimeout(timer);
    if (isTyping) timer = setTimeout(() => void ask(view), callHelpDelayMs);
    else show(view, null);
  });
  // Escape goes on to do its other work too.
  const dismiss = (view: EditorView) => {
    show(view, null);
    return false;
  };
  return [callHelpField, listener, keymap.of([{ key: "Escape", run: dismiss }])];
}

function nameHelp(call: Transport): Extension {
  return hoverTooltip(async (view, pos) => {
    const line = view.state.doc.lineAt(pos);
    const column = pos - line.from;
    const name = [...line.text.matchAll(/[A-Za-z_]\w*(?:\.[xyz]\b|::\w+)?/g)].find(
      (match) => match.index <= column && column <= match.index + match[0].length,
    );
    const found = name && (await orNothing(call("api/explain", { name: name[0], line: line.number })));
    const [heading, ...details] = found?.lines ?? [];
    if (!name || heading === undefined) return null;
    const from = line.from + name.index;
    return { pos: from, end: from + name[0].length, create: () => ({ dom: helpCard([heading], details) }) };
  });
}

export function codeHelp(call: Transport): Extension {
  return [completion(call), callHelp(call), nameHelp(call)];
}
