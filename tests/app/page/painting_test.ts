import assert from "node:assert/strict";
import { test } from "node:test";

import { batchesOf } from "../../../app/web/page/src/canvas/batches.ts";
import type { Shape } from "../../../app/web/page/src/protocol.ts";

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
