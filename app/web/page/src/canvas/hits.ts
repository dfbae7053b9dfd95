import type { Drawing, Hit } from "../protocol.ts";

export interface Point {
  x: number;
  y: number;
}

type Area = readonly [x: number, y: number, width: number, height: number, ...unknown[]];

function contains([x, y, width, height]: Area, point: Point): boolean {
  return point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
}

export function hitAt(drawing: Drawing, point: Point): Hit | undefined {
  return drawing.hits.findLast((hit) => contains(hit, point));
}

/** The hit at a point, or else one that is straight above or below it. Dragging the timeline uses this. */
export function hitInColumn(drawing: Drawing, point: Point): Hit | undefined {
  const x = Math.min(Math.max(point.x, 0), drawing.width - 0.5);
  return hitAt(drawing, point) ?? drawing.hits.findLast((hit) => x >= hit[0] && x < hit[0] + hit[2]);
}

export function isOnGrid(drawing: Drawing, point: Point): boolean {
  return drawing.grids.some((grid) => contains(grid, point));
}

/** The target that follows or precedes `from`, in the order of drawing. It wraps around at the ends. */
export function neighbourOf(drawing: Drawing, from: Hit | undefined, by: 1 | -1): Hit | undefined {
  const hits = [...new Map(drawing.hits.map((hit) => [hit[4], hit])).values()];
  const place = hits.findIndex((hit) => hit[4] === from?.[4]);
  return hits.at(place < 0 ? Math.min(by, 0) : (place + by) % hits.length);
}
