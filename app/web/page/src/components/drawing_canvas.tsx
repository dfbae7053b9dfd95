import type { RefObject } from "preact";
import { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { keyHelp, onKey, onWheel, type Pointed, PointerInput, type Surface } from "../canvas/canvas_input.ts";
import { loadFonts, paint } from "../canvas/paint.ts";
import type { Canvas, CanvasName, Drawing } from "../protocol.ts";
import { useDrawing, useLab, usePart } from "./lab_context.ts";
import { Tooltip } from "./tooltip.tsx";
import { useLatest } from "./use_latest.ts";

/** Below this, a panel is hidden or squeezed, and nothing is asked for. */
const leastSide = 40;

/** Asks the server to draw a canvas at the size of an element, for as long as `isWanted`. */
function useRequest(name: CanvasName, frame: RefObject<HTMLElement | null>, isWanted: boolean): void {
  const lab = useLab();
  useLayoutEffect(() => {
    if (!frame.current || !isWanted) return undefined;
    let asked = "";
    const observer = new ResizeObserver(([entry]) => {
      const width = Math.floor(entry?.contentRect.width ?? 0);
      const height = name === "picture" ? Math.floor(entry?.contentRect.height ?? 0) : undefined;
      if (asked === (asked = `${width} ${height ?? ""}`)) return;
      if (Math.min(width, height ?? width) < leastSide) lab.hideCanvas(name);
      else lab.showCanvas({ name, width, height });
    });
    observer.observe(frame.current);
    return () => {
      observer.disconnect();
      lab.hideCanvas(name);
    };
  }, [lab, name, isWanted]);
}

/** Outlines the part that the keyboard is at, and shows what the server says of it or of the pointer's. */
function Explanation({ pointed: { hit, byKeyboard } }: { pointed: Pointed }) {
  const [heading, ...details] = usePart("tooltip")?.lines ?? [];
  const outline = useRef<HTMLDivElement>(null);
  const [left, top, width, height] = hit.slice(0, 4).map((length) => `${length}px`);
  return (
    <>
      <div ref={outline} class={byKeyboard ? "hit outlined" : "hit"} style={{ left, top, width, height }} />
      {heading !== undefined && (
        <Tooltip anchor={() => outline.current?.getBoundingClientRect()}>
          <strong>{heading}</strong>
          {details.map((line) => (
            <span>{line}</span>
          ))}
        </Tooltip>
      )}
    </>
  );
}

function PaintedCanvas({ name, label, drawing }: { name: CanvasName; label: string; drawing: Drawing }) {
  const lab = useLab();
  const id = useId();
  const element = useRef<HTMLCanvasElement>(null);
  const [pointed, setPointed] = useState<Pointed | null>(null);
  const [isFocused, setFocused] = useState(false);
  const pointers = useMemo(() => new PointerInput(), []);
  const point = (next: Pointed | null) => {
    setPointed(next);
    lab.setHover(next && { canvas: name, target: next.hit[4] });
  };
  const canvas: Canvas = {
    name,
    width: drawing.width,
    height: name === "picture" ? drawing.height : undefined,
  };
  const surface: Surface = { canvas, drawing, pointed, point, send: lab.send };
  const latest = useLatest(surface);
  const repaint = () => {
    if (element.current) paint(element.current, latest.current.drawing);
  };
  useLayoutEffect(repaint, [drawing]);
  useEffect(() => {
    void loadFonts().then(repaint);
    return () => {
      if (latest.current.pointed) lab.setHover(null);
    };
  }, []);
  return (
    <>
      <div
        class={pointed ? "surface pointing" : "surface"}
        data-canvas={name}
        role="application"
        aria-roledescription="picture"
        aria-label={label}
        aria-describedby={id}
        tabIndex={0}
        onPointerDown={(event) => pointers.down(surface, event)}
        onPointerMove={(event) => pointers.move(surface, event)}
        onPointerUp={(event) => pointers.up(surface, event)}
        onPointerCancel={(event) => pointers.cancel(event)}
        onPointerLeave={(event) => event.pointerType !== "touch" && pointed && point(null)}
        onWheel={(event) => onWheel(surface, event)}
        onKeyDown={(event) => onKey(surface, event)}
        onFocus={() => setFocused(true)}
        onBlur={() => {
          setFocused(false);
          if (pointed) point(null);
        }}
      >
        <canvas ref={element} style={{ width: `${drawing.width}px`, height: `${drawing.height}px` }} />
        <div aria-live={pointed?.byKeyboard === false ? "off" : "polite"}>
          {pointed && <Explanation pointed={pointed} />}
        </div>
      </div>
      <div id={id} class="unseen">
        {[...drawing.description, keyHelp(name, drawing)].map((paragraph) => (
          <p>{paragraph}</p>
        ))}
      </div>
      <p class="unseen" role="status">
        {isFocused && drawing.selection}
      </p>
    </>
  );
}

interface DrawingCanvasProps {
  name: CanvasName;
  label: string;
  /** If false, it keeps its last drawing and asks for no more. */
  isWanted?: boolean;
}

/** One of the server's drawings. The canvas "picture" fills its room, and the others set their own height. */
export function DrawingCanvas({ name, label, isWanted = true }: DrawingCanvasProps) {
  const drawing = useDrawing(name);
  const frame = useRef<HTMLDivElement>(null);
  useRequest(name, frame, isWanted);
  const fills = name === "picture";
  return (
    <div
      ref={frame}
      class={fills ? "canvas-frame fills" : "canvas-frame"}
      style={{ height: fills ? undefined : `${drawing?.height ?? 0}px` }}
    >
      {drawing && <PaintedCanvas name={name} label={label} drawing={drawing} />}
    </div>
  );
}
