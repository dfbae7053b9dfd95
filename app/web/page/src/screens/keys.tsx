import type { LabClient } from "../client/lab_client.ts";
import { type Closable, Dialog } from "./dialog.tsx";

const groups = {
  Anywhere: {
    "Ctrl+Enter, Ctrl+S": "Save, compile and run now",
    "Ctrl+.": "Stop the program",
    F2: "Go to the editor",
    F4: "Go between the chapter and your code",
    "Tab, Shift+Tab": "Go to the next control, or the one before",
  },
  "In the editor": {
    "Esc, then Tab": "Leave the editor",
    "Ctrl+Space": "Complete a CUDA name",
    "Ctrl+F": "Find and replace",
    "Ctrl+/": "Comment lines out, or back in",
    F8: "Go to the next marked line",
    F9: "Set or remove a breakpoint",
  },
  "In a picture": {
    Arrows: "Go from cell to cell, or step along the timeline",
    "Shift+arrows": "Go from thread to thread",
    "N, P, Enter": "Go to the next part or the one before, and choose it",
    "+, −, 0": "Zoom in, zoom out, or fit all of it in view",
    Esc: "Clear what is chosen",
  },
};

export function KeysDialog({ onClose }: Closable) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      {Object.entries(groups).map(([heading, keys]) => (
        <>
          <h3>{heading}</h3>
          <dl class="readings keys">
            {Object.entries(keys).map(([key, effect]) => (
              <>
                <dt class="muted">{key}</dt>
                <dd>{effect}</dd>
              </>
            ))}
          </dl>
        </>
      ))}
      <p class="muted">On a Mac, ⌘ stands for Ctrl, except in Ctrl+Space, and the F keys may need fn.</p>
    </Dialog>
  );
}

/** Acts on the keys that work anywhere on the page. */
export function onPageKey(event: KeyboardEvent, lab: LabClient, focusEditor: () => void): void {
  const status = lab.parts.status;
  if (!status || event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
  const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key;
  const canRun = status.canRun && status.screen === "workbench";
  if (canRun && (key === "Ctrl+Enter" || key === "Ctrl+s")) lab.send({ type: "run" });
  else if (canRun && key === "Ctrl+.") lab.send({ type: "stop" });
  else if (key === "F2" && status.screen === "workbench") focusEditor();
  else if (key === "F4" && status.hasChapter)
    lab.send({ type: "showChapter", on: status.screen !== "chapter" });
  else return;
  event.preventDefault();
}
