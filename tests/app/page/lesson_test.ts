// A whole lesson, done by typing. It needs nothing but the lab's executable, so it also tests a bundle.
import assert from "node:assert/strict";
import { test } from "node:test";

import { eventually, startServer, Student } from "./student.ts";

/** Each of the starter's comments, and the answer that is typed over it. */
const answers = {
  "// TODO: add this thread's share of the elements.":
    "for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] += x[i];",
  "// TODO: make room for x and y on the device.": "cudaMalloc(&dx, n * 4);\ncudaMalloc(&dy, n * 4);",
  "// TODO: copy x and y there.":
    "cudaMemcpy(dx, x, n * 4, cudaMemcpyHostToDevice);\ncudaMemcpy(dy, y, n * 4, cudaMemcpyHostToDevice);",
  "// TODO: run add in `blocks` blocks of `threads` threads.": "add<<<blocks, threads>>>(n, dx, dy);",
  "// TODO: fetch the answer into sum.": "cudaMemcpy(sum, dy, n * 4, cudaMemcpyDeviceToHost);",
  "// TODO: check every element, then call lab::verdict(...).":
    "int k = 0;\nwhile (k < n && sum[k] == x[k] + y[k]) ++k;\nlab::verdict(k == n);",
  "// TODO: give the device's memory back.": "cudaFree(dx);\ncudaFree(dy);",
};

async function ticks(student: Student): Promise<number> {
  return student.page.locator(".step-title").getByRole("img", { name: "passes" }).count();
}

async function isInView({ editor }: Student, code: string): Promise<boolean> {
  return editor.getByText(code).evaluate((line) => {
    const { x, y, height } = line.getBoundingClientRect();
    return line.contains(document.elementFromPoint(x + 2, y + height / 2));
  });
}

async function dragSlider(student: Student, name: string): Promise<number> {
  const { page } = student;
  const track = await page.getByRole("slider", { name, exact: true }).boundingBox();
  assert.ok(track);
  await page.mouse.move(track.x + track.width * 0.6, track.y + track.height / 2);
  await page.mouse.down();
  await page.mouse.move(track.x + track.width * 0.8, track.y + track.height / 2, { steps: 4 });
  await page.mouse.up();
  return Number(await page.getByLabel(`${name}, as a number`).inputValue());
}

test("strided-add goes from its starter to seven ticks, and is found again after a restart", async (t) => {
  const server = await startServer(t);
  const student = await Student.visit(t, server.address);
  await student.chooseLesson("Strided add");
  await student.button("Go to the code").click();
  await student.sees("0 of 7 steps pass");
  assert.equal(await ticks(student), 0);
  await eventually(async () => assert.ok(await isInView(student, "// TODO: make room")));

  for (const [comment, answer] of Object.entries(answers)) await student.typeOver(comment, answer);
  await student.sees("7 of 7 steps pass");
  assert.equal(await ticks(student), 7);

  await eventually(async () => assert.match(await student.description(), /\b100\b/));
  const before = await student.pixels();
  const n = await dragSlider(student, "n");
  assert.ok(n > 150 && n < 1000, `n is ${n}`);
  await eventually(async () => assert.match(await student.description(), new RegExp(`\\b${n}\\b`)));
  assert.notEqual(await student.pixels(), before);

  await server.stop();
  await student.sees("Disconnected.");
  await server.start();
  await student.page.goto(server.address.href);
  await student.sees(/^1 of \d+ done$/);
  await student.chooseLesson("Strided add");
  await student.hasCode(/i \+= gridDim\.x \* blockDim\.x\) y\[i\] \+= x\[i\];/);
  await student.sees("7 of 7 steps pass");
  assert.equal(await ticks(student), 7);
});
