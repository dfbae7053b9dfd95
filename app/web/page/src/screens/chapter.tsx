import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { ActionButtons } from "../components/actions.tsx";
import { useLab, usePart } from "../components/lab_context.ts";
import { Notes } from "../components/note.tsx";
import { Blocks, ProseContext, type ProseExtras } from "../components/prose.tsx";
import type { Chapter as ChapterPart } from "../protocol.ts";
import { Figure } from "./figure.tsx";

function headingsIn(page: HTMLElement | null, tags = ""): HTMLElement[] {
  return [...(page?.querySelectorAll<HTMLElement>(`${tags}[data-anchor]`) ?? [])];
}

function goTo(page: HTMLElement | null, anchor: string): void {
  const heading = headingsIn(page).find(({ dataset }) => dataset.anchor === anchor);
  heading?.scrollIntoView();
  heading?.focus({ preventScroll: true });
}

interface ContentsProps {
  chapter: ChapterPart;
  current: string;
  onChoose: (anchor: string) => void;
}

function Contents({ chapter, current, onChoose }: ContentsProps) {
  const { send } = useLab();
  const entries = chapter.blocks.flatMap((block) =>
    block.kind === "heading" && block.level <= 2
      ? [{ anchor: block.anchor, title: block.text.map(({ text }) => text).join("") }]
      : [],
  );
  const glossary = { kind: "glossary", target: "", anchor: "" } as const;
  return (
    <nav class="contents" aria-label="Contents">
      <div class="scrolls">
        {[{ anchor: "", title: chapter.title }, ...entries].map(({ anchor, title }) => (
          <button type="button" aria-current={anchor === current} onClick={() => onChoose(anchor)}>
            {title}
          </button>
        ))}
      </div>
      {chapter.id !== "glossary" && (
        <button type="button" class="raised" onClick={() => send({ type: "followLink", link: glossary })}>
          Glossary
        </button>
      )}
    </nav>
  );
}

function Article({ chapter }: { chapter: ChapterPart }) {
  const { send } = useLab();
  const extras: ProseExtras = {
    definitions: chapter.definitions,
    figure: ({ index, caption }) => <Figure index={index} caption={caption} />,
  };
  return (
    <article>
      <p class="muted">{chapter.kicker}</p>
      <h1 data-anchor="" tabIndex={-1}>
        {chapter.title}
      </h1>
      <Notes notes={chapter.problems} look="banner" />
      <ProseContext.Provider value={extras}>
        <Blocks blocks={chapter.blocks} />
      </ProseContext.Provider>
      <ActionButtons actions={chapter.back ? [chapter.back] : []} look="raised" />
      {chapter.exercise.length > 0 && (
        <div class="exercise prose">
          <h2>The exercise</h2>
          <ol>
            {chapter.exercise.map((title) => (
              <li>{title}</li>
            ))}
          </ol>
          <button type="button" class="primary" onClick={() => send({ type: "showChapter", on: false })}>
            Start the exercise
          </button>
        </div>
      )}
    </article>
  );
}

/** Where the reader was in each page: how far past which heading, since the figures' heights may change. */
interface Bookmarks {
  places: Map<string, { anchor: string; past: number }>;
  jumps: number;
}

function Page({ chapter, bookmarks }: { chapter: ChapterPart; bookmarks: Bookmarks }) {
  const page = useRef<HTMLDivElement>(null);
  const [current, setCurrent] = useState("");
  useLayoutEffect(() => {
    const place = bookmarks.places.get(chapter.id);
    const hasJumped = chapter.jumps !== bookmarks.jumps && chapter.jumps !== 0;
    bookmarks.jumps = chapter.jumps;
    goTo(page.current, hasJumped ? chapter.anchor : (place?.anchor ?? ""));
    const heading = headingsIn(page.current).find(({ dataset }) => dataset.anchor === place?.anchor);
    if (!hasJumped && place && heading) page.current?.scrollTo(0, heading.offsetTop + place.past);
  }, [chapter.jumps]);
  const onScroll = () => {
    const top = page.current?.scrollTop ?? 0;
    const heading = headingsIn(page.current, ":is(h1, h2)").findLast(
      ({ offsetTop }) => offsetTop < top + 120,
    );
    const anchor = heading?.dataset.anchor ?? "";
    bookmarks.places.set(chapter.id, { anchor, past: top - (heading?.offsetTop ?? 0) });
    setCurrent(anchor);
  };
  const article = useMemo(() => <Article chapter={chapter} />, [chapter]);
  return (
    <div ref={page} class="panel chapter" onScroll={onScroll}>
      <Contents chapter={chapter} current={current} onChoose={(anchor) => goTo(page.current, anchor)} />
      {article}
    </div>
  );
}

/** A chapter or the glossary, while one is being read. */
export function Chapter() {
  const chapter = usePart("chapter");
  const [bookmarks] = useState<Bookmarks>({ places: new Map(), jumps: 0 });
  return chapter && <Page key={chapter.id} chapter={chapter} bookmarks={bookmarks} />;
}
