// The student's own program: its text, its editor and its picture.
import assert from "node:assert/strict";
import { test } from "node:test";

import { eventually, startServer, Student } from "./student.ts";

const markup = "<img src=x onerror=alert(1)><b>bold";
const file = "<b>bold.cu";
const program = `#include <cstdio>
#include <lab.h>
__global__ void fill(int* out, int n) {
  if (threadIdx.x <= n) out[threadIdx.x] = 1;  // ${markup}
}
int main() {
  const int n = lab::param("<b>n", 12);
  printf("${markup}\\n");
  fflush(stdout);
  int* out;
  cudaMalloc(&out, n * sizeof(int));
  fill<<<1, 32>>>(out, n);
  cudaFree(out);
}
`;

/** Sweeps the mouse down the picture until a tooltip matches, and leaves it there. */
async function pointAt(student: Student, words: RegExp): Promise<void> {
  const { page } = student;
  const box = await student.picture().boundingBox();
  assert.ok(box);
  let y = 0;
  await eventually(async () => {
    if (words.test((await page.locator(".tooltip").allInnerTexts()).join())) return;
    y = (y + 17) % box.height;
    await page.mouse.move(box.x + box.width / 3, box.y + y);
    assert.fail("No tooltip matches.");
  });
}

test("a program of one's own, served under a proxy's path", async (t) => {
  const server = await startServer(t, { options: ["--base-path", "/user/lab"] });
  server.write(file, program);
  const student = await Student.visit(t, server.address);
  const { page } = student;
  const selection = page.locator(".picture-panel [role=status]");
  await student.openFile(file);

  await t.test("a finding marks its line", async () => {
    await student.sees(/Line 4 reaches one element past the end/);
    assert.match(await page.locator(".cm-line[data-label='out of bounds']").innerText(), /threadIdx\.x <= n/);
  });

  await t.test("pointing explains a cell, a click chooses it, and the wheel zooms", async () => {
    await pointAt(student, /out\[\d+\]/);
    await page.mouse.down();
    await page.mouse.up();
    await eventually(async () => assert.match((await selection.textContent()) ?? "", /out\[\d+\]/));
    const zoomed = page.waitForRequest((request) => request.postData()?.includes('"zoom"') ?? false);
    await page.mouse.wheel(0, -300);
    assert.equal((await (await zoomed).response())?.status(), 200);
  });

  await t.test("the timeline steps", async () => {
    const before = await student.pixels("timeline");
    await student.button("Step back").click();
    await eventually(async () => assert.notEqual(await student.pixels("timeline"), before));
  });

  await t.test("a name is completed", async () => {
    await student.typeAtEnd("auto wait = cudaDeviceSyn");
    await page.getByRole("option", { name: "cudaDeviceSynchronize" }).click();
    await student.hasCode(/wait = cudaDeviceSynchronize/);
  });

  await t.test("markup in a name, the output or a compiler's message stays text", async () => {
    await page.getByRole("tab", { name: /output/i }).click();
    assert.equal(await page.locator(".output").textContent(), `${markup}\n`);
    await page.getByRole("slider", { name: "<b>n", exact: true }).waitFor();
    assert.equal(await page.locator("img, b").count(), 0);
    await student.editor.press("Control+End");
    await page.keyboard.insertText(`;\n#error ${markup}`);
    await page
      .getByRole("tabpanel", { name: /Findings/ })
      .getByText(markup)
      .waitFor();
    assert.match(await page.locator(".cm-line[data-label=error]").innerText(), /#error/);
    assert.equal(await page.locator("img:not(.cm-widgetBuffer), b").count(), 0);
    assert.equal(await page.title(), `${file} · Stridelab`);
  });

  await t.test("a new file never replaces one, and an uploaded one opens", async () => {
    await student.button("Stridelab").click();
    await student.button("New file…").click();
    await page.getByRole("radio").first().waitFor();
    await page.getByLabel("The file's name").fill(file);
    await student.button("Create").click();
    await page.getByRole("dialog").getByRole("alert").getByText(file).waitFor();
    assert.match(server.read(file), /#error/);
    await student.button("Cancel").click();
    await student.button("Open or upload…").click();
    await page.getByRole("dialog").getByText(file).waitFor();
    const upload = (buffer: Buffer) =>
      page
        .getByLabel("copy one from this computer")
        .setInputFiles({ name: "mine.cuh", mimeType: "text/plain", buffer });
    await upload(Buffer.from("// café\n", "latin1"));
    await student.sees("Save it as UTF-8");
    assert.throws(() => server.read("mine.cuh"), /ENOENT/);
    await upload(Buffer.from("\ufeff// café\r\n", "utf16le"));
    await student.hasCode(/^\/\/ café/);
  });
});
