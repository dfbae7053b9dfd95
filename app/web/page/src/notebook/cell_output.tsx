import { DetailsPanel, Output } from "../components/details_panel.tsx";
import { useLab, usePart, useStore } from "../components/lab_context.ts";
import { LaunchPanel } from "../components/launch_panel.tsx";
import { MemoryPanel } from "../components/memory_panel.tsx";
import { Notes } from "../components/note.tsx";
import { Notice } from "../components/notice.tsx";
import { PicturePanel } from "../components/picture_panel.tsx";
import { StepsPanel } from "../components/steps_panel.tsx";
import { TimelinePanel } from "../components/timeline_panel.tsx";
import { Figure } from "../screens/figure.tsx";
import { CodeView } from "./code_view.tsx";

function StatusLine() {
  const { send } = useLab();
  const status = usePart("status");
  return (
    <div class="toolbar status-line">
      <strong class="grows" role="status">
        {status?.words}
      </strong>
      {status?.busy && (
        <button type="button" class="raised" onClick={() => send({ type: "stop" })}>
          Stop
        </button>
      )}
    </div>
  );
}

/** What a program prints is the first thing that people look for under a cell, so it needs no tab. */
function Printed() {
  if (!usePart("output")?.text) return null;
  return (
    <section class="panel printed" aria-label="Output">
      <h2>Output</h2>
      <div class="scrolls" role="group" aria-label="What the program printed" tabIndex={0}>
        <Output />
      </div>
    </section>
  );
}

function Program() {
  const lab = useLab();
  const hasSteps = useStore(lab, () => Boolean(lab.parts.steps));
  const hasRun = useStore(lab, () => !lab.parts.details?.failedToCompile);
  return (
    <>
      <StatusLine />
      <Notes notes={usePart("status")?.banners ?? []} look="banner" />
      <div class={hasSteps ? "cell-columns with-steps" : "cell-columns"}>
        <StepsPanel />
        <div class="stack">
          <Printed />
          <DetailsPanel />
          <CodeView />
          {hasRun && (
            <>
              <LaunchPanel />
              <MemoryPanel />
              <PicturePanel />
              <TimelinePanel />
            </>
          )}
        </div>
      </div>
    </>
  );
}

/** A cell's program, or one of a chapter's figures, whose caption is in the notebook's next cell. */
export function CellOutput({ figure }: { figure: number | null }) {
  const lab = useLab();
  const isFigure = useStore(lab, () => figure !== null && lab.parts.status?.screen === "chapter");
  return (
    <>
      <Notice />
      {isFigure ? <Figure index={figure ?? 0} caption={[]} /> : <Program />}
    </>
  );
}
