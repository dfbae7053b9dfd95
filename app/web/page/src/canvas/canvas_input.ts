import type { Canvas, Command, Drawing, Hit } from "../protocol.ts";
import { hitAt, hitInColumn, isOnGrid, neighbourOf, type Point } from "./hits.ts";

/** What the pointer or the keyboard is at. */
export interface Pointed {
  hit: Hit;
  byKeyboard: boolean;
}

/** What input acts on. */
export interface Surface {
  canvas: Canvas;
  drawing: Drawing;
  pointed: Pointed | null;
  point: (pointed: Pointed | null) => void;
  send: (command: Command) => void;
}

/** A press that moves less than this many pixels is a click. */
const dragThreshold = 5;

function pointOf(event: MouseEvent): Point {
  const box = (event.currentTarget as Element).getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

function pointAt(surface: Surface, at: Point): void {
  const hit = hitAt(surface.drawing, at);
  if (hit?.[4] !== surface.pointed?.hit[4]) surface.point(hit ? { hit, byKeyboard: false } : null);
}

/** Turns a mouse, a pen or fingers into hovering, clicks, drags and pinches. */
export class PointerInput {
  readonly #pressed = new Map<number, Point>();
  #start: Point = { x: 0, y: 0 };
  #isDragging = false;
  #scrubbedTo: string | undefined;

  down(surface: Surface, event: PointerEvent): void {
    if (event.button !== 0) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    this.#pressed.set(event.pointerId, pointOf(event));
    this.#isDragging = this.#pressed.size > 1;
    if (this.#isDragging) return;
    this.#start = pointOf(event);
    this.#scrubbedTo = undefined;
    if (surface.canvas.name === "timeline") this.#scrub(surface, this.#start);
  }

  move(surface: Surface, event: PointerEvent): void {
    const at = pointOf(event);
    const before = this.#pressed.get(event.pointerId);
    if (!before) {
      pointAt(surface, at);
      return;
    }
    this.#isDragging ||= distance(at, this.#start) > dragThreshold;
    if (!this.#isDragging) return;
    this.#pressed.set(event.pointerId, at);
    if (surface.pointed) surface.point(null);
    if (surface.canvas.name === "timeline") this.#scrub(surface, at);
    else if (isOnGrid(surface.drawing, this.#start)) this.#drag(surface, before, at);
  }

  up(surface: Surface, event: PointerEvent): void {
    if (!this.#pressed.delete(event.pointerId) || this.#isDragging) return;
    // A finger cannot hover, so a tap shows the tooltip too.
    pointAt(surface, this.#start);
    if (surface.canvas.name === "timeline") return;
    const target = hitAt(surface.drawing, this.#start)?.[4] ?? null;
    if (target !== null || surface.canvas.name === "picture")
      surface.send({ type: "choose", canvas: surface.canvas, target });
  }

  cancel(event: PointerEvent): void {
    this.#pressed.delete(event.pointerId);
  }

  #scrub({ canvas, drawing, send }: Surface, at: Point): void {
    const target = hitInColumn(drawing, at)?.[4];
    if (target !== undefined && target !== this.#scrubbedTo) send({ type: "choose", canvas, target });
    this.#scrubbedTo = target;
  }

  #drag({ canvas, send }: Surface, before: Point, at: Point): void {
    const other = [...this.#pressed.values()].find((finger) => finger !== at);
    if (other && distance(before, other) > 0 && distance(at, other) > 0) {
      const between = { x: (at.x + other.x) / 2, y: (at.y + other.y) / 2 };
      send({ type: "zoom", canvas, factor: distance(at, other) / distance(before, other), ...between });
    }
    const share = 1 / this.#pressed.size;
    send({
      type: "pan",
      canvas,
      ...this.#start,
      dx: (at.x - before.x) * share,
      dy: (at.y - before.y) * share,
    });
  }
}

/** Zooms. Where the page itself scrolls, the wheel is left to it unless Ctrl is held. */
export function onWheel({ canvas, drawing, send }: Surface, event: WheelEvent): void {
  const at = pointOf(event);
  const isZoomable = canvas.name === "timeline" || (canvas.name === "picture" && isOnGrid(drawing, at));
  const ownsWheel =
    getComputedStyle(event.currentTarget as Element).getPropertyValue("--wheel-zooms") === "1";
  if (!isZoomable || !(ownsWheel || event.ctrlKey) || event.deltaY === 0) return;
  event.preventDefault();
  const notches = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY / 100 : event.deltaY / 3;
  const factor = 1.25 ** -Math.min(Math.max(notches, -3), 3);
  send({ type: "zoom", canvas, factor, ...(canvas.name === "picture" ? at : {}) });
}

const arrows: Partial<Record<string, [columns: number, rows: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const zoomKeys: Partial<Record<string, number>> = { "+": 2, "=": 2, "-": 0.5, "0": 0 };

function commandForKey({ canvas, drawing, pointed }: Surface, event: KeyboardEvent): Command | undefined {
  const [columns, rows] = arrows[event.key] ?? [0, 0];
  const factor = zoomKeys[event.key];
  if (factor !== undefined && (canvas.name === "picture" || canvas.name === "timeline"))
    return { type: "zoom", canvas, factor };
  if (event.key === "Enter" && pointed) return { type: "choose", canvas, target: pointed.hit[4] };
  if (event.key === "Escape" && !pointed && canvas.name === "picture")
    return { type: "choose", canvas, target: null };
  if (columns + rows === 0) return undefined;
  if (canvas.name === "timeline") return { type: "stepTime", forwards: columns + rows > 0 };
  if (event.shiftKey && canvas.name === "picture") return { type: "moveThread", by: columns + rows };
  return drawing.grids.length > 0 ? { type: "moveCell", canvas, columns, rows } : undefined;
}

/** Says which keys `onKey` takes in a drawing. */
export function keyHelp(canvas: Canvas["name"], drawing: Drawing): string {
  if (canvas === "timeline") return "The arrow keys step through the run.";
  if (drawing.grids.length === 0) return "The arrow keys go through its parts, and Enter chooses one.";
  const more = canvas === "picture" ? " With Shift they go from thread to thread. Plus and minus zoom." : "";
  return `The arrow keys go from cell to cell.${more} N and P go through all its parts, and Enter chooses one.`;
}

export function onKey(surface: Surface, event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const command = commandForKey(surface, event);
  const [columns, rows] = arrows[event.key] ?? [Number(event.key === "n"), -Number(event.key === "p")];
  if (command) {
    surface.send(command);
    if (event.key !== "Enter") surface.point(null);
  } else if (columns + rows !== 0) {
    const hit = neighbourOf(surface.drawing, surface.pointed?.hit, columns + rows > 0 ? 1 : -1);
    surface.point(hit ? { hit, byKeyboard: true } : null);
  } else if (event.key === "Escape") {
    surface.point(null);
  } else {
    return;
  }
  // A notebook has keys of its own, which must not act as well.
  event.preventDefault();
  event.stopPropagation();
}
