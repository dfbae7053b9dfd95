import { useEffect, useState } from "preact/hooks";

import { ActionButtons } from "../components/actions.tsx";
import { useLab, usePart } from "../components/lab_context.ts";

const linesAround = 2;

/**
 * The cell is the editor, and the widget cannot mark it. So this shows the lines that a finding or a click
 * leads to, and all of any other text that the lab puts in the editor's place, such as the solution.
 */
export function CodeView() {
  const lab = useLab();
  const text = usePart("document");
  const code = usePart("code");
  const [wanted, setWanted] = useState<number | null>(null);
  useEffect(() => lab.onReply(({ line }) => line !== null && setWanted(line)), [lab]);
  useEffect(() => setWanted(null), [code?.currentLine]);
  if (!text || !code) return null;
  const line = wanted ?? code.currentLine ?? code.marks.find(({ tone }) => tone === "error")?.line;
  if (line === undefined && !text.readOnly) return null;
  const lines = text.text
    .trimEnd()
    .split("\n")
    .map((words, index) => ({ words, number: index + 1 }))
    .filter(({ number }) => text.readOnly || Math.abs(number - (line ?? 0)) <= linesAround);
  return (
    <section class="panel code-view" aria-label="Code">
      {code.actions.length > 0 && (
        <div class="toolbar">
          <h2 class="grows">{text.file}</h2>
          <ActionButtons actions={code.actions} look="raised" />
        </div>
      )}
      <pre class="scrolls" tabIndex={0}>
        {lines.map(({ words, number }) => (
          <span aria-current={number === line ? "location" : undefined}>
            <span class="muted">{String(number).padStart(3)}</span> {words}
            {"\n"}
          </span>
        ))}
      </pre>
    </section>
  );
}
