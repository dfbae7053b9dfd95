import { ActionButton, ActionMenu, MenuGroups } from "../components/actions.tsx";
import { useLab, usePart } from "../components/lab_context.ts";
import { Menu, MenuHeading, MenuItem } from "../components/menu.tsx";
import type { Status } from "../protocol.ts";
import { download, downloadExport } from "./download.ts";
import { usePage } from "./page_context.ts";

interface Theming {
  isDark: boolean;
  onTheme: (isDark: boolean) => void;
}

function FileItems({ status, isDark }: { status: Status; isDark: boolean }) {
  const lab = useLab();
  const { openDialog, drafts } = usePage();
  const shown = drafts.shown();
  const { code, picture } = lab.parts;
  const savePicture = (format: "png" | "svg" | "csv") => downloadExport(lab, { format, dark: isDark });
  return (
    <>
      <MenuItem label="Home page" onClick={() => lab.send({ type: "close" })} />
      <MenuItem label="New file…" onClick={() => openDialog("new")} />
      <MenuItem label="Open or upload a file…" onClick={() => openDialog("open")} />
      {shown && !shown.readOnly && (
        <MenuItem label="Save under another name…" onClick={() => openDialog("saveAs")} />
      )}
      {code?.takesSources && <MenuItem label="Add a source file…" onClick={() => openDialog("addSource")} />}
      {lab.drawings.picture && (
        <MenuItem label="Compare with a file…" onClick={() => openDialog("compare")} />
      )}
      {shown && !shown.readOnly && (
        <MenuItem label="Download my code" onClick={() => download(shown.file, shown.text)} />
      )}
      {lab.drawings.picture && (
        <MenuItem label="Download the picture" note="PNG" onClick={() => savePicture("png")} />
      )}
      {picture?.sweep && (
        <MenuItem label="Download the numbers" note="CSV" onClick={() => savePicture("csv")} />
      )}
      {status.lesson !== null && (
        <MenuItem label="Start this lesson again…" onClick={() => openDialog("restart")} />
      )}
    </>
  );
}

function LessonItems({ current }: { current: string }) {
  const { send } = useLab();
  const lessons = usePart("home")?.lessons ?? [];
  return (
    <>
      {lessons.map(({ id, title, part, completed }, index) => (
        <>
          {part !== lessons[index - 1]?.part && <MenuHeading>{part || "Lessons"}</MenuHeading>}
          <MenuItem
            label={title}
            note={completed ? "done" : ""}
            ticked={id === current}
            onClick={() => send({ type: "openLesson", id })}
          />
        </>
      ))}
    </>
  );
}

function MainButton({ status }: { status: Status }) {
  const { send } = useLab();
  const isLong = Boolean(usePart("picture")?.progress);
  if (status.screen === "chapter") {
    return (
      <button
        type="button"
        class="primary"
        title="F4"
        onClick={() => send({ type: "showChapter", on: false })}
      >
        Go to the code
      </button>
    );
  }
  if (!status.canRun) return null;
  // Only a long run turns Run into Stop, so that the button never changes under a click after a short edit.
  return (
    <button
      type="button"
      class={isLong ? "run outlined" : "run primary"}
      title={isLong ? "Stop the program (Ctrl+.)" : "Save, compile and run (Ctrl+Enter)"}
      onClick={() => send({ type: isLong ? "stop" : "run" })}
    >
      {isLong ? "Stop" : "Run"}
    </button>
  );
}

export function TopBar({ isDark, onTheme }: Theming) {
  const { send } = useLab();
  const { openDialog } = usePage();
  const status = usePart("status");
  const back = usePart("chapter")?.back;
  // The page adds its own settings to the lab's.
  const settings = status?.menus.find(({ label }) => label === "Settings");
  const isAtWork = status?.screen === "workbench";
  return (
    <header class="top-bar">
      <button type="button" class="brand flat" title="Home page" onClick={() => send({ type: "close" })}>
        Stridelab
      </button>
      {status && status.screen !== "home" && (
        <Menu label={status.title} side="left">
          <FileItems status={status} isDark={isDark} />
          {status.lesson !== null && <LessonItems current={status.lesson} />}
        </Menu>
      )}
      {back && <ActionButton action={back} look="raised" />}
      <p class="status muted clipped" role="status" aria-busy={status?.busy}>
        {isAtWork && status.words}
      </p>
      {isAtWork &&
        status.actions.map((action) => <ActionButton key={action.id} action={action} look="flat" />)}
      {status?.menus.map((menu) => menu !== settings && <ActionMenu menu={menu} look="flat" />)}
      <Menu label="Settings" look="flat">
        {settings && <MenuGroups menu={settings} />}
        <MenuItem label="Light theme" ticked={!isDark} onClick={() => onTheme(!isDark)} />
        <MenuItem label="Keyboard shortcuts" onClick={() => openDialog("keys")} />
      </Menu>
      {status && <MainButton status={status} />}
    </header>
  );
}
