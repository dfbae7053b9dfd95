import { useEffect, useState } from "preact/hooks";

import type { Details, DetailsTab } from "../protocol.ts";
import { ActionButtons } from "./actions.tsx";
import { DrawingCanvas } from "./drawing_canvas.tsx";
import { TextField } from "./fields.tsx";
import { IconButton } from "./icon.tsx";
import { useLab, usePart } from "./lab_context.ts";
import { Notes } from "./note.tsx";
import { Tabs } from "./tabs.tsx";

export function Findings() {
  return <Notes notes={usePart("details")?.findings ?? []} look="listed" />;
}

export function Output() {
  const output = usePart("output");
  return (
    <>
      {output?.remark && <p class="muted">{output.remark}</p>}
      {output?.text && <pre class="output">{output.text}</pre>}
    </>
  );
}

function Input({ input }: { input: Details["input"] }) {
  const { send } = useLab();
  return (
    <div class="input-fields">
      <span aria-hidden>Arguments</span>
      <TextField
        label="Arguments"
        value={input.arguments}
        onCommit={(text) => send({ type: "setInput", ...input, arguments: text })}
      />
      <span aria-hidden>Input</span>
      <TextField
        label="Input"
        rows={3}
        value={input.input}
        onCommit={(text) => send({ type: "setInput", ...input, input: text })}
      />
      <p class="muted">The program runs again when you leave a field.</p>
    </div>
  );
}

function Readings({ notes, readings }: Details["counters"]) {
  return (
    <>
      <Notes notes={notes} look="listed" />
      <dl class="readings">
        {readings.map(({ name, value, detail }) => (
          <>
            <dt class="muted">{name}</dt>
            <dd>
              <strong>{value}</strong> <span class="muted">{detail}</span>
            </dd>
          </>
        ))}
      </dl>
    </>
  );
}

function Thread({ thread }: { thread: Details["thread"] }) {
  const { send } = useLab();
  return (
    <>
      <ActionButtons actions={thread.actions} look="raised" />
      {thread.breakpoints.map(({ place, line, file, condition, actions }) => (
        <div key={place} class="toolbar">
          <span>{place}, if</span>
          <TextField
            label={`Condition at ${place}`}
            class="grows"
            placeholder="a condition, such as i == 37"
            value={condition}
            onCommit={(text) => send({ type: "setBreakpoint", line, file, condition: text })}
          />
          <ActionButtons actions={actions} look="flat" />
          <IconButton
            icon="cross"
            label={`Remove the breakpoint at ${place}`}
            onClick={() => send({ type: "removeBreakpoint", line, file })}
          />
        </div>
      ))}
      <p class="warning" role="status">
        {thread.message}
      </p>
      <DrawingCanvas name="thread" label="The chosen thread" />
    </>
  );
}

function contentOf(tab: DetailsTab, details: Details) {
  switch (tab) {
    case "findings":
      return <Findings />;
    case "input":
      return <Input input={details.input} />;
    case "output":
      return <Output />;
    case "counters":
    case "gpu":
      return <Readings {...details[tab]} />;
    case "thread":
      return <Thread thread={details.thread} />;
  }
}

const shortLabels: Partial<Record<DetailsTab, string>> = {
  output: "Output",
  counters: "Counters",
  thread: "Thread",
  gpu: "GPU",
};

export function DetailsPanel() {
  const lab = useLab();
  const details = usePart("details");
  const [wanted, setWanted] = useState<DetailsTab>("findings");
  useEffect(() => {
    return lab.onReply((reply) => {
      const tab = lab.parts.details?.tabs.find(({ id }) => id === reply.details);
      if (tab) setWanted(tab.id);
    });
  }, [lab]);
  useEffect(() => {
    if (details?.failedToCompile) setWanted("findings");
  }, [details?.failedToCompile]);
  if (!details) return null;
  const shown = details.tabs.some((tab) => tab.id === wanted) ? wanted : "findings";
  return (
    <section class="panel details-panel" aria-label="Details">
      <Tabs
        label="Details"
        tabs={details.tabs.map(({ id, label, tip }) => ({
          key: id,
          label,
          shortLabel: shortLabels[id] ?? label,
          tip,
        }))}
        chosen={shown}
        onChoose={setWanted}
        scrolls
      >
        {contentOf(shown, details)}
      </Tabs>
    </section>
  );
}
