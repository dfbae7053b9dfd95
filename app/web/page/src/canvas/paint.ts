import type { Drawing, Shape } from "../protocol.ts";
import { batchesOf } from "./batches.ts";

type Context = CanvasRenderingContext2D;
type ShapeOf<Kind> = Extract<Shape, { 0: Kind }>;

const sans = "Inter, system-ui, sans-serif";
const fonts = {
  regular: (size: number) => `${size}px ${sans}`,
  bold: (size: number) => `600 ${size}px ${sans}`,
  mono: (size: number) => `${size}px "Source Code Pro", Menlo, Consolas, monospace`,
};

/** How far below the middle of a line its baseline lies, as a share of the font's size. */
const baselineDrop = 0.35;

function setStyle(context: Context, shape: Shape, colors: string[]): void {
  const color = (index: number) => colors[index] ?? "transparent";
  switch (shape[0]) {
    case "box":
      context.fillStyle = color(shape[5]);
      context.strokeStyle = color(shape[7]);
      context.lineWidth = shape[8];
      context.setLineDash(shape[9] ? [3, 2.5] : []);
      return;
    case "label":
      context.fillStyle = color(shape[4]);
      context.font = fonts[shape[6]](shape[5]);
      context.textAlign = shape[7];
      return;
    case "line":
    case "arc":
      context.strokeStyle = color(shape[5]);
      context.lineWidth = shape[6];
      context.setLineDash([]);
      return;
    case "triangle":
      context.fillStyle = color(shape[7]);
      return;
    case "bitmap":
      context.imageSmoothingEnabled = false;
  }
}

function paintBox(context: Context, box: ShapeOf<"box">, scale: number): void {
  const [, x, y, width, height, fill, radius, stroke] = box;
  if (width <= 0 || height <= 0) return;
  // Edges lie on the screen's pixels, which keeps the background from showing where small cells meet. A disc
  // is left as it is, so that it stays round.
  const isDisc = 2 * radius >= Math.max(width, height) - 0.1;
  const snap = (length: number) => (isDisc ? length : Math.round(length * scale) / scale);
  const [left, top] = [snap(x), snap(y)];
  // The lengths arrive rounded, so a far edge may fall just short of the neighbour's near one.
  const slack = radius > 0 ? 0 : 0.11;
  const across = Math.max(snap(x + width + slack) - left, 1 / scale);
  const down = Math.max(snap(y + height + slack) - top, 1 / scale);
  if (radius <= 0 && stroke < 0) {
    context.fillRect(left, top, across, down);
    return;
  }
  context.beginPath();
  context.roundRect(left, top, across, down, Math.max(radius, 0));
  if (fill >= 0) context.fill();
  if (stroke >= 0) context.stroke();
}

function paintBitmap(
  context: Context,
  [, x, y, width, height, columns, rows, rgba]: ShapeOf<"bitmap">,
): void {
  if (columns === 0 || rows === 0) return;
  const bytes = atob(rgba);
  const image = new ImageData(columns, rows);
  for (let i = 0; i < bytes.length; ++i) image.data[i] = bytes.charCodeAt(i);
  const source = new OffscreenCanvas(columns, rows);
  source.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(source, x, y, width, height);
}

function paintShape(context: Context, shape: Shape, scale: number): void {
  const [, x, y] = shape;
  switch (shape[0]) {
    case "box":
      paintBox(context, shape, scale);
      return;
    case "label":
      context.fillText(shape[3], x, y + baselineDrop * shape[5]);
      return;
    case "line":
    case "arc":
      context.beginPath();
      context.moveTo(x, y);
      if (shape[0] === "arc") context.quadraticCurveTo(shape[7], shape[8], shape[3], shape[4]);
      else context.lineTo(shape[3], shape[4]);
      context.stroke();
      return;
    case "triangle":
      context.beginPath();
      context.moveTo(x, y);
      context.lineTo(shape[3], shape[4]);
      context.lineTo(shape[5], shape[6]);
      context.fill();
      return;
    case "bitmap":
      paintBitmap(context, shape);
  }
}

/** Sizes a canvas for a drawing, at the screen's own resolution, and paints it. */
export function paint(canvas: HTMLCanvasElement, drawing: Drawing): void {
  const scale = devicePixelRatio;
  const [width, height] = [Math.round(drawing.width * scale), Math.round(drawing.height * scale)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) return;
  context.setTransform(scale, 0, 0, scale, 0, 0);
  context.fillStyle = drawing.background;
  context.fillRect(0, 0, drawing.width + 1, drawing.height + 1);
  for (const batch of batchesOf(drawing)) {
    setStyle(context, batch[0], drawing.colors);
    for (const shape of batch) paintShape(context, shape, scale);
  }
}

/** Resolves once the fonts have arrived, if the page has any. A canvas does not repaint itself when they do. */
export async function loadFonts(): Promise<void> {
  await Promise.allSettled(Object.values(fonts).map((font) => document.fonts.load(font(12))));
}
