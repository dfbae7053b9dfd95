import type { Drawing, Shape } from "../protocol.ts";

type Bounds = [left: number, top: number, right: number, bottom: number];

/** Shapes that have the same colours and font, so that the canvas is set up once for all of them. */
export type Batch = [Shape, ...Shape[]];

function styleOf(shape: Shape): string {
  switch (shape[0]) {
    case "box":
      return `box ${shape[5]} ${shape[7]} ${shape[8]} ${Number(shape[9])}`;
    case "label":
      return `label ${shape[4]} ${shape[5]} ${shape[6]} ${shape[7]}`;
    case "line":
    case "arc":
      return `line ${shape[5]} ${shape[6]}`;
    case "triangle":
      return `triangle ${shape[7]}`;
    case "bitmap":
      return "bitmap";
  }
}

function around(xs: number[], ys: number[], margin: number): Bounds {
  return [
    Math.min(...xs) - margin,
    Math.min(...ys) - margin,
    Math.max(...xs) + margin,
    Math.max(...ys) + margin,
  ];
}

function boundsOf(shape: Shape): Bounds {
  const [, x, y] = shape;
  switch (shape[0]) {
    case "box": {
      const margin = shape[7] < 0 ? 0 : shape[8] / 2;
      return [x - margin, y - margin, x + shape[3] + margin, y + shape[4] + margin];
    }
    case "bitmap":
      return [x, y, x + shape[3], y + shape[4]];
    case "label": {
      const [, , , text, , size, font, align] = shape;
      const width = text.length * size * (font === "mono" ? 0.6 : 0.8);
      const left = x - width * { left: 0, center: 0.5, right: 1 }[align];
      return [left, y - size / 2, left + width, y + size / 2];
    }
    case "line":
      return around([x, shape[3]], [y, shape[4]], shape[6] / 2);
    case "arc":
      return around([x, shape[3], shape[7]], [y, shape[4], shape[8]], shape[6] / 2);
    case "triangle":
      return around([x, shape[3], shape[5]], [y, shape[4], shape[6]], 0);
  }
}

/** Remembers, for each pixel, the number of the last batch that paints it. Batches count from 1. */
class Coverage {
  readonly #width: number;
  readonly #height: number;
  readonly #pixels: Uint32Array;

  constructor(width: number, height: number) {
    this.#width = Math.ceil(width);
    this.#height = Math.ceil(height);
    this.#pixels = new Uint32Array(this.#width * this.#height);
  }

  /** Rounds to whole pixels within the drawing. */
  clipped([left, top, right, bottom]: Bounds): Bounds {
    const x = Math.max(0, Math.round(left));
    const y = Math.max(0, Math.round(top));
    return [
      x,
      y,
      Math.min(this.#width, Math.max(x + 1, Math.round(right))),
      Math.min(this.#height, Math.max(y + 1, Math.round(bottom))),
    ];
  }

  last([left, top, right, bottom]: Bounds): number {
    let last = 0;
    for (let y = top; y < bottom; ++y) {
      for (let i = y * this.#width + left, end = i + right - left; i < end; ++i)
        last = Math.max(last, this.#pixels[i] ?? 0);
    }
    return last;
  }

  cover([left, top, right, bottom]: Bounds, batch: number): void {
    for (let y = top; y < bottom; ++y)
      this.#pixels.fill(batch, y * this.#width + left, y * this.#width + right);
  }
}

/**
 * Groups a drawing's shapes by style. A shape joins an earlier batch only if nothing that should lie under it
 * is painted after that batch, so the picture is the same as if they were painted in their own order.
 */
export function batchesOf({ width, height, shapes }: Drawing): Batch[] {
  const batches: Batch[] = [];
  const latestOfStyle = new Map<string, number>();
  const coverage = new Coverage(width, height);
  for (const shape of shapes) {
    const style = styleOf(shape);
    const bounds = coverage.clipped(boundsOf(shape));
    let number = latestOfStyle.get(style) ?? 0;
    if (number > 0 && number >= coverage.last(bounds)) {
      batches[number - 1]?.push(shape);
    } else {
      number = batches.push([shape]);
      latestOfStyle.set(style, number);
    }
    coverage.cover(bounds, number);
  }
  return batches;
}
