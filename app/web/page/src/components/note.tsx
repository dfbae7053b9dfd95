import type { Note as NotePart } from "../protocol.ts";
import { ActionButtons } from "./actions.tsx";
import { Blocks } from "./prose.tsx";

/** Its buttons stand under the text, or beside the title in a list or a banner. */
type Look = "stacked" | "listed" | "banner";

export function Note({ note, look = "stacked" }: { note: NotePart; look?: Look }) {
  return (
    <div class={`remark ${look}`} data-tone={note.tone}>
      <div class="remark-text">
        {note.title && <p class={`remark-title ${note.tone}`}>{note.title}</p>}
        {note.paragraphs.map(({ tone, blocks }) => (
          <Blocks blocks={blocks} tone={tone} />
        ))}
      </div>
      <ActionButtons actions={note.actions} lastLook={note.tone === "good" ? "primary" : undefined} />
    </div>
  );
}

export function Notes({ notes, look }: { notes: NotePart[]; look?: Look }) {
  return (
    <>
      {notes.map((note) => (
        <Note note={note} look={look} />
      ))}
    </>
  );
}
