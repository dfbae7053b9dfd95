import { DetailsPanel } from "../components/details_panel.tsx";
import { useLab, usePart, useStore } from "../components/lab_context.ts";
import { LaunchPanel } from "../components/launch_panel.tsx";
import { MemoryPanel } from "../components/memory_panel.tsx";
import { Notes } from "../components/note.tsx";
import { PicturePanel } from "../components/picture_panel.tsx";
import { StepsPanel } from "../components/steps_panel.tsx";
import { TimelinePanel } from "../components/timeline_panel.tsx";
import { CodePanel } from "./code_panel.tsx";
import { Splitter } from "./splitter.tsx";

function Banners() {
  return <Notes notes={usePart("status")?.banners ?? []} look="banner" />;
}

function Title() {
  return (
    <h1 class="unseen" tabIndex={-1}>
      {usePart("status")?.title}
    </h1>
  );
}

/** The steps, the code and the run. While it is hidden it keeps its tabs and its scrolling. */
export function Workbench({ isHidden }: { isHidden: boolean }) {
  const lab = useLab();
  const hasSteps = useStore(lab, () => Boolean(lab.parts.steps));
  const lesson = useStore(lab, () => lab.parts.status?.lesson);
  const hasChapter = useStore(lab, () => lab.parts.status?.hasChapter);
  return (
    <div class="workbench" hidden={isHidden}>
      <Title />
      <Banners />
      <div class={hasSteps ? "columns with-steps" : "columns"}>
        <StepsPanel key={lesson}>
          {hasChapter && (
            <button
              type="button"
              class="outlined"
              onClick={() => lab.send({ type: "showChapter", on: true })}
            >
              Read the chapter
            </button>
          )}
        </StepsPanel>
        {hasSteps && <Splitter name="steps" label="Width of the steps" side="left" />}
        <div class="code-column">
          <CodePanel />
          <Splitter name="details" label="Height of the details" side="bottom" />
          <DetailsPanel />
        </div>
        <Splitter name="run" label="Width of the picture" side="right" />
        <div class="run-column">
          <LaunchPanel />
          <MemoryPanel />
          <PicturePanel />
          <TimelinePanel />
        </div>
      </div>
    </div>
  );
}
