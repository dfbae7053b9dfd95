import { useState } from "preact/hooks";

interface TextFieldProps {
  label: string;
  value: string;
  class?: string;
  placeholder?: string;
  /** With this, it is a box of several lines. */
  rows?: number;
  inputMode?: "numeric";
  onCommit: (text: string) => void;
}

/**
 * A field that shows the server's value, except while the user types in it. Enter, or leaving the field, commits
 * the text.
 */
export function TextField({ label, value, rows, onCommit, ...attributes }: TextFieldProps) {
  // What was typed stays until the server's value changes, so that a slip which it refused can be mended.
  const [typed, setTyped] = useState<{ text: string; over: string; isCommitted: boolean } | null>(null);
  if (typed?.isCommitted && typed.over !== value) setTyped(null);
  const field = {
    ...attributes,
    "aria-label": label,
    value: typed?.text ?? value,
    spellcheck: false,
    autocomplete: "off",
    onInput: (event: { currentTarget: { value: string } }) =>
      setTyped({ text: event.currentTarget.value, over: value, isCommitted: false }),
    onChange: (event: { currentTarget: { value: string } }) => {
      const text = event.currentTarget.value;
      setTyped(attributes.inputMode ? null : { text, over: value, isCommitted: true });
      onCommit(text);
    },
  };
  return rows ? <textarea rows={rows} {...field} /> : <input type="text" {...field} />;
}

interface NumberFieldProps {
  label: string;
  value: number;
  onCommit: (value: number) => void;
}

/** Anything but a whole number puts the old value back. */
export function NumberField({ label, value, onCommit }: NumberFieldProps) {
  const commit = (text: string) => {
    const digits = text.replaceAll(/[\s,_]/g, "");
    if (/^-?\d+$/.test(digits) && Number.isSafeInteger(Number(digits))) onCommit(Number(digits));
  };
  const width = String(value).length > 5 ? "number wide" : "number";
  return (
    <TextField label={label} value={String(value)} class={width} inputMode="numeric" onCommit={commit} />
  );
}
