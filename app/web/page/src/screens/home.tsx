import { ActionButton } from "../components/actions.tsx";
import { Icon } from "../components/icon.tsx";
import { useLab, usePart, useStore } from "../components/lab_context.ts";
import { Blocks } from "../components/prose.tsx";
import type { FileList, Home as HomePart } from "../protocol.ts";
import { FileButtons, useFileList } from "./files.tsx";
import { usePage } from "./page_context.ts";

type Lesson = HomePart["lessons"][number];

function LessonRow({ lesson }: { lesson: Lesson }) {
  const { send } = useLab();
  return (
    <button type="button" class="row" onClick={() => send({ type: "openLesson", id: lesson.id })}>
      <span class={lesson.completed ? "disc passed" : "disc"}>
        {lesson.completed ? <Icon name="tick" label="Done:" /> : lesson.number}
      </span>
      <span class="grows">{lesson.title}</span>
      <span class="pips">
        {Array.from({ length: lesson.steps }, (_, step) => (
          <span class={step < lesson.stepsPassed ? "passed" : undefined} />
        ))}
      </span>
      <span class="lesson-words muted">{lesson.words}</span>
    </button>
  );
}

function Course({ home }: { home: HomePart }) {
  return (
    <section class="panel course" aria-label="The course">
      <div class="toolbar">
        <h2 class="grows">The course</h2>
        <span class="muted">{home.progress}</span>
      </div>
      {home.lessons.map((lesson, index) => (
        <>
          {lesson.part && lesson.part !== home.lessons[index - 1]?.part && <h3>{lesson.part}</h3>}
          <LessonRow lesson={lesson} />
        </>
      ))}
    </section>
  );
}

/** A restarted lab begins at the home page, so this leads back to the files whose edits are waiting. */
function WaitingEdits({ list }: { list: FileList | null }) {
  const { send } = useLab();
  const { drafts } = usePage();
  const leftovers = useStore(drafts, () => drafts.leftovers());
  const files = list?.files.filter((file) => leftovers.some((leftover) => leftover.file === file)) ?? [];
  if (files.length === 0) return null;
  return (
    <div class="remark banner" data-tone="warning" role="alert">
      <p class="remark-text">
        This browser has edits that may not have reached the lab. Open the file, or its lesson, to restore
        them.
      </p>
      <div class="buttons">
        {files.map((file) => (
          <button key={file} type="button" class="outlined" onClick={() => send({ type: "openFile", file })}>
            Open {file}
          </button>
        ))}
      </div>
    </div>
  );
}

function OwnFiles({ list }: { list: FileList | null }) {
  const { send } = useLab();
  const { openDialog } = usePage();
  return (
    <section class="panel own-files" aria-label="Your files">
      <div class="toolbar">
        <h2 class="grows">Your files</h2>
        <button type="button" class="raised" onClick={() => openDialog("new")}>
          New file…
        </button>
        <button type="button" class="raised" onClick={() => openDialog("open")}>
          Open or upload…
        </button>
      </div>
      {list && <FileButtons files={list.files} onChoose={(file) => send({ type: "openFile", file })} />}
    </section>
  );
}

function Demonstrations({ home }: { home: HomePart }) {
  const { send } = useLab();
  if (home.demonstrations.length === 0) return null;
  return (
    <section class="panel" aria-label="Demonstrations">
      <div class="toolbar">
        <h2>Demonstrations</h2>
      </div>
      <div class="cards">
        {home.demonstrations.map(({ id, title, watch }) => (
          <div class="card">
            <button type="button" onClick={() => send({ type: "openDemonstration", id })}>
              <span class="grows">{title}</span>
              <Icon name="play" />
            </button>
            <Blocks blocks={watch} tone="muted" />
          </div>
        ))}
      </div>
    </section>
  );
}

export function Home() {
  const home = usePart("home");
  const list = useFileList();
  if (!home) return null;
  return (
    <div class="home">
      <section class="panel welcome">
        <h1 tabIndex={-1}>{home.headline}</h1>
        <p class="muted">Ordinary .cu files, compiled by nvcc and run with no GPU.</p>
        <ActionButton action={home.next} look="primary" />
        <WaitingEdits list={list} />
      </section>
      <Course home={home} />
      <div class="home-side">
        <OwnFiles list={list} />
        <Demonstrations home={home} />
      </div>
    </div>
  );
}
