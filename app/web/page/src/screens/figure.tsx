import { useEffect, useRef, useState } from "preact/hooks";

import { ActionButtons } from "../components/actions.tsx";
import { DrawingCanvas } from "../components/drawing_canvas.tsx";
import { useLab, usePart } from "../components/lab_context.ts";
import { Note } from "../components/note.tsx";
import { Listing, Spans } from "../components/prose.tsx";
import { Slider } from "../components/slider.tsx";
import type { Span } from "../protocol.ts";

/** A figure is run once it comes this near to the screen, so that it is usually ready when it arrives. */
const lookahead = "500px";

/** A chapter's live figure. */
export function Figure({ index, caption }: { index: number; caption: Span[] }) {
  const { send } = useLab();
  const controls = usePart("figures")?.[index];
  const element = useRef<HTMLElement>(null);
  const [isNear, setNear] = useState(false);
  const [wantsCode, setWantsCode] = useState<boolean | null>(null);
  useEffect(() => {
    if (!element.current) return undefined;
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting ?? false), {
      root: element.current.closest(".chapter"),
      rootMargin: lookahead,
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  const showsCode = wantsCode ?? controls?.showsCode ?? false;
  return (
    <figure ref={element}>
      <div class="figure-box">
        <div class="sliders">
          {controls?.sliders.map((slider) => (
            <Slider
              key={slider.name}
              slider={slider}
              isBusy={controls.running}
              onChange={(value) => send({ type: "setFigureSlider", figure: index, name: slider.name, value })}
            />
          ))}
        </div>
        <DrawingCanvas name={`figure:${index}`} label={`Figure ${index + 1}`} isWanted={isNear} />
        {controls?.message && (
          <div class="figure-message">
            <Note note={controls.message} />
          </div>
        )}
        <div class="toolbar">
          {controls && controls.code.length > 0 && (
            <button
              type="button"
              class="raised"
              aria-expanded={showsCode}
              onClick={() => setWantsCode(!showsCode)}
            >
              {showsCode ? "Hide the code" : "Show the code"}
            </button>
          )}
          <ActionButtons actions={controls?.actions ?? []} look="raised" />
          <span class="grows" />
          {controls?.running && !controls.message && <span class="muted">Running…</span>}
        </div>
        {showsCode && controls && <Listing tokens={controls.code} />}
      </div>
      <figcaption>
        <Spans spans={caption} />
      </figcaption>
    </figure>
  );
}
