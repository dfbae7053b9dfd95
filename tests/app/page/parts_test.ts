// The parts of the page that need no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";

import { batchesOf } from "../../../app/web/page/src/canvas/batches.ts";
import { CommandQueue } from "../../../app/web/page/src/client/command_queue.ts";
import type { Command, Shape } from "../../../app/web/page/src/protocol.ts";

const box = (x: number, fill: number): Shape => ["box", x, 0, 20, 20, fill, 2, -1, 1, false];
const label = (x: number): Shape => ["label", x + 10, 10, "7", 9, 12, "mono", "center"];

function batches(shapes: Shape[]): Shape[][] {
  const rest = { background: "", colors: [], hits: [], grids: [], description: [], selection: "" };
  return batchesOf({ width: 2000, height: 20, shapes, ...rest });
}

test("cells of two colours and their labels need only a few batches", () => {
  const shapes = Array.from({ length: 100 }, (_, i) => [box(20 * i, i % 2), label(20 * i)]).flat();
  const order = batches(shapes).flat();
  assert.ok(batches(shapes).length <= 4);
  assert.equal(order.length, shapes.length);
  for (let i = 0; i < shapes.length; i += 2)
    assert.ok(order.findIndex((one) => one === shapes[i]) < order.findIndex((one) => one === shapes[i + 1]));
});

test("shapes that overlap keep their order", () => {
  const shapes = [box(0, 0), box(10, 1), label(15), box(20, 0)];
  assert.deepEqual(batches(shapes).flat(), shapes);
});

test("the moves of a drag or a pinch are merged while they wait, and other commands keep their order", async () => {
  const delivered: Command[] = [];
  const queue = new CommandQueue(({ command }) => {
    delivered.push(command);
    return Promise.resolve();
  });
  const canvas = { name: "picture", width: 400, height: 300 } as const;
  const slide = (value: number): Command => ({ type: "setSlider", name: "n", value });
  const zoom = (factor: number): Command => ({ type: "zoom", canvas, factor });
  const pan = (dx: number): Command => ({ type: "pan", canvas, x: 0, y: 0, dx, dy: 0 });
  const run: Command = { type: "run" };
  for (const command of [slide(1), slide(2), slide(3), run, slide(4), zoom(2), pan(1), zoom(3), pan(4)])
    queue.push({ command });
  await turn();
  assert.deepEqual(delivered, [slide(1), slide(3), run, slide(4), zoom(6), pan(5)]);
});
