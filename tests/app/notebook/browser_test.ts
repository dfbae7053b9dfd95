// A packed notebook in JupyterLab, and the lab's page behind jupyter-server-proxy.
// With STRIDELAB_PICTURES=FOLDER it saves a screenshot at each stage.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import type { Locator, Page } from "playwright-core";

import { launchBrowser } from "../page/browser.ts";
import { eventually } from "../page/student.ts";
import { Jupyter } from "./jupyter.ts";

const stridelab = process.env.STRIDELAB ?? "";
const jupyter = new Jupyter();
const browser = await launchBrowser();
after(async () => {
  await browser.close();
  await jupyter.remove();
});
await jupyter.start();

async function visit(path: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 1100 } });
  page.setDefaultTimeout(120_000);
  await page.goto(`${jupyter.address}${path}?token=${jupyter.token}`);
  return page;
}

async function keepPicture(page: Page, name: string): Promise<void> {
  const folder = process.env.STRIDELAB_PICTURES;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}

/** Does what the item of that id in JupyterLab's menus does. */
async function command(page: Page, id: string): Promise<void> {
  type Lab = { jupyterapp: { commands: { execute(id: string): Promise<unknown> } } };
  await page.evaluate((name) => void (window as unknown as Lab).jupyterapp.commands.execute(name), id);
}

function cellWith(page: Page, code: string): Locator {
  return page.locator(".jp-CodeCell").filter({ has: page.locator(".cm-line", { hasText: code }) });
}

async function run(cell: Locator): Promise<void> {
  await cell.locator(".cm-line").first().click();
  await cell.page().keyboard.press("Control+Enter");
}

/** Drags a slider, and waits for a picture whose description has the new value. */
async function drag(cell: Locator, slider: string, canvas: string): Promise<void> {
  const picture = cell.locator(`[data-canvas="${canvas}"]`);
  const pixels = () => picture.locator("canvas").evaluate((one: HTMLCanvasElement) => one.toDataURL());
  const field = cell.getByLabel(`${slider}, as a number`);
  const [before, old] = [await pixels(), await field.inputValue()];
  const track = cell.getByRole("slider", { name: slider, exact: true });
  const { width = 0 } = (await track.boundingBox()) ?? {};
  await track.dragTo(track, { targetPosition: { x: width * 0.9, y: 8 } });
  const value = await field.inputValue();
  assert.notEqual(value, old);
  const description = cell.locator(`[id="${(await picture.getAttribute("aria-describedby")) ?? ""}"]`);
  await description
    .getByText(new RegExp(`\\b${value}\\b`))
    .first()
    .waitFor({ state: "attached" });
  await eventually(async () => assert.notEqual(await pixels(), before));
}

async function doLesson(page: Page, lesson: Locator): Promise<void> {
  await run(lesson);
  await lesson.getByRole("button", { name: "Hint 1 of 3" }).click();
  await lesson.getByText("There are two device pointers").waitFor();
  await keepPicture(page, "hint");

  await lesson.locator(".cm-content").fill("%%stridelab strided-add\nint main() {\n  return missing;\n}");
  await page.keyboard.press("Control+Enter");
  await lesson.locator("[aria-current]", { hasText: /3\s+return missing;/ }).scrollIntoViewIfNeeded();
  await keepPicture(page, "compile-error");

  const solution = readFileSync(join(import.meta.dirname, "../../../solutions/05-strided-add.cu"), "utf8");
  const loud = solution.replace("int main() {", 'int main() {\n  puts("<img src=x id=injected> $a$");');
  await lesson.locator(".cm-content").fill(`%%stridelab strided-add\n#include <cstdio>\n${loud}`);
  await page.keyboard.press("Control+Enter");
  await lesson.getByRole("status").getByText("7 of 7 steps pass").waitFor();
  await lesson.getByRole("region", { name: "Output" }).getByText("<img src=x id=injected> $a$").waitFor();
  await lesson.locator("img").first().waitFor({ state: "hidden" });
  assert.equal(await lesson.getByRole("button", { name: "Next lesson" }).count(), 0);
  await drag(lesson, "n", "picture");
  await keepPicture(page, "lesson");
}

test("a lesson's notebook is live while its kernel is, and keeps its pictures afterwards", async () => {
  execFileSync(stridelab, ["pack", "strided-add", "--notebooks", "-o", jupyter.notebooks], { stdio: "pipe" });
  const page = await visit("doc/tree/05-strided-add.ipynb");
  const figure = cellWith(page, "--figure 1");
  const lesson = cellWith(page, "%%stridelab strided-add");
  await figure.getByRole("img", { name: /^Eight threads halve eight samples/ }).waitFor();
  await page.getByRole("link", { name: "grid", exact: true }).waitFor();
  await page.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]').waitFor();
  await keepPicture(page, "chapter");
  await run(cellWith(page, "%load_ext stridelab"));
  await page.getByText("Stridelab is ready.").waitFor();
  await run(figure);
  await figure.locator("canvas").waitFor();

  await doLesson(page, lesson);
  // The figure's cell has stayed live meanwhile, and a key in it is not taken for one of Jupyter's.
  await drag(figure, "n", "figure:0");
  await figure.locator('[data-canvas="figure:0"]').press("m");
  await keepPicture(page, "figure");

  await command(page, "kernelmenu:restart");
  await page.locator(".jp-Dialog .jp-mod-accept").click();
  await figure.getByText(/Run the cell again/).waitFor();
  await figure.locator("img").waitFor();

  await command(page, "docmanager:save");
  const file = join(jupyter.notebooks, "05-strided-add.ipynb");
  await eventually(() => assert.match(readFileSync(file, "utf8"), /7 of 7 steps pass/));
  await page.reload();
  await figure.getByRole("img", { name: /\b30\b/ }).waitFor();
  await keepPicture(page, "reopened");
  await page.close();

  // nbviewer shows what nbconvert makes, and GitHub runs no scripts.
  const html = execFileSync("jupyter-nbconvert", ["--to", "html", "--template", "basic", "--stdout", file], {
    stdio: "pipe",
    maxBuffer: 1 << 26,
  });
  const reader = await browser.newPage({ javaScriptEnabled: false, offline: true });
  await reader.setContent(html.toString());
  const saved = reader.locator('[class^="stridelab-"]', { hasText: "7 of 7 steps pass" });
  await saved
    .getByRole("img", { name: /\b100\b/ })
    .last()
    .scrollIntoViewIfNeeded();
  assert.match(await saved.innerText(), /<img src=x id=injected> \$a\$/);
  assert.equal(await reader.locator("#injected").count(), 0);
  await keepPicture(reader, "saved");
  await reader.close();
});

test("the page works under jupyter-server-proxy's path, with its guards on", async () => {
  const page = await visit("stridelab/");
  await page.getByRole("region", { name: "The course" }).getByText("Strided add", { exact: true }).click();
  await page.locator('[data-canvas="figure:0"]').waitFor();
  await keepPicture(page, "proxy");
  await page.close();

  const login = { Authorization: `token ${jupyter.token}` };
  const status = async (address: string, headers: Record<string, string>) => {
    const request = {
      method: "POST",
      body: "{}",
      headers: { "Content-Type": "application/json", ...headers },
    };
    return (await fetch(`${address}api/files`, { ...request, redirect: "manual" })).status;
  };
  const proxied = `${jupyter.address}stridelab/`;
  assert.equal(await status(proxied, login), 200);
  assert.equal(await status(proxied, {}), 403);
  assert.equal(await status(proxied, { ...login, Origin: "http://other.invalid" }), 403);
  const children = execFileSync("ps", ["-ww", "-o", "args=", "--ppid", String(jupyter.pid)], {
    encoding: "utf8",
  });
  const port = /serve --port (\d+)/.exec(children)?.[1];
  assert.ok(port);
  assert.equal(await status(`http://127.0.0.1:${port}/`, {}), 401);
});
