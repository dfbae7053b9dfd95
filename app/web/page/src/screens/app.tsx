import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import type { Drafts } from "../client/drafts.ts";
import { useLab, useStore } from "../components/lab_context.ts";
import { Notice } from "../components/notice.tsx";
import type { CodeEditor } from "../editor/code_editor.ts";
import { Chapter } from "./chapter.tsx";
import { ConnectionBanner } from "./connection_banner.tsx";
import { dialogs } from "./dialogs.tsx";
import { Home } from "./home.tsx";
import { type DialogName, PageContext } from "./page_context.ts";
import { TopBar } from "./top_bar.tsx";
import { useStored } from "./use_stored.ts";
import { Workbench } from "./workbench.tsx";

function Screens() {
  const lab = useLab();
  const screen = useStore(lab, () => lab.parts.status?.screen);
  const title = useStore(lab, () => lab.parts.status?.title);
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    document.title = title ? `${title} · Stridelab` : "Stridelab";
    // On a narrow screen this element scrolls, and a new screen must not begin where the last was left.
    main.current?.scrollTo(0, 0);
    // The control that led here is gone, so a screen reader is given the new heading. A chapter finds its own.
    if (screen !== "chapter")
      main.current?.querySelector<HTMLElement>(`.${screen ?? "home"} h1`)?.focus({ preventScroll: true });
  }, [screen, title]);
  return (
    <main ref={main}>
      {screen === "home" && <Home />}
      <Chapter />
      <Workbench isHidden={screen !== "workbench"} />
    </main>
  );
}

interface AppProps {
  drafts: Drafts;
  editor: CodeEditor;
  onLeave: (address: URL) => void;
}

export function App({ drafts, editor, onLeave }: AppProps) {
  const lab = useLab();
  const [theme, setTheme] = useStored("theme");
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  useLayoutEffect(() => {
    document.body.dataset.theme = isDark ? "dark" : "light";
    lab.setDark(isDark);
  }, [lab, isDark]);
  const [dialog, openDialog] = useState<DialogName | null>(null);
  const page = useMemo(() => ({ drafts, editor, openDialog }), [drafts, editor]);
  const OpenDialog = dialog && dialogs[dialog];
  return (
    <PageContext.Provider value={page}>
      <TopBar isDark={isDark} onTheme={(dark) => setTheme(dark ? "dark" : "light")} />
      <ConnectionBanner onLeave={onLeave} />
      <Notice />
      <Screens />
      {OpenDialog && <OpenDialog onClose={() => openDialog(null)} />}
    </PageContext.Provider>
  );
}
