import { useLayoutEffect, useRef } from "preact/hooks";

import { ActionButton, ActionButtons } from "../components/actions.tsx";
import { useLab, usePart, useStore } from "../components/lab_context.ts";
import { download } from "./download.ts";
import { usePage } from "./page_context.ts";

/** Offers the edits that an earlier page made to this file and never delivered. */
function Leftover() {
  const { drafts } = usePage();
  const leftover = useStore(drafts, () => drafts.offered());
  if (!leftover) return null;
  return (
    <div class="remark banner" data-tone="warning" role="alert">
      <p class="remark-text">
        This browser has edits to this file that never reached the lab. If you restore them, any newer version
        is kept in a file beside it.
      </p>
      <div class="buttons">
        <button type="button" class="primary" onClick={() => drafts.restore(leftover)}>
          Restore them
        </button>
        <button type="button" class="outlined" onClick={() => download(leftover.file, leftover.text)}>
          Download them
        </button>
        <button type="button" class="outlined" onClick={() => drafts.discard(leftover)}>
          Discard them
        </button>
      </div>
    </div>
  );
}

function SaveWords() {
  const lab = useLab();
  const { drafts } = usePage();
  const words = useStore(drafts, () => {
    const waiting = drafts.undelivered();
    if (waiting.length === 0) return lab.parts.code?.saveWords;
    return lab.connection === "connected" && !lab.problem ? "editing" : "not saved";
  });
  return <span class="save-words muted">{words}</span>;
}

export function CodePanel() {
  const { editor } = usePage();
  const code = usePart("code");
  const document = usePart("document");
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current?.append(editor.view.dom), [editor]);
  const tabs = code?.tabs ?? [];
  return (
    <section class="panel code-panel" aria-label="Code">
      <div class="toolbar">
        {tabs.length > 1 && !document?.readOnly ? (
          tabs.map(({ action, hasError }) => (
            <ActionButton
              key={action.id}
              action={hasError ? { ...action, label: `${action.label} (error)` } : action}
              look="flat"
            />
          ))
        ) : (
          <h2 class="file-name clipped">{document?.file}</h2>
        )}
        <ActionButtons actions={code?.actions ?? []} look="raised" />
        <span id="editor-keys" class="editor-keys muted">
          Esc, then Tab, leaves the editor
        </span>
        <SaveWords />
      </div>
      <div role="alert">{code?.problem && <p class="error">{code.problem}</p>}</div>
      <Leftover />
      <div
        ref={holder}
        class={code?.breakpoints ? "editor takes-breakpoints" : "editor"}
        hidden={!document}
      />
      {code?.gutterCaption && <p class="muted">{code.gutterCaption}</p>}
    </section>
  );
}
