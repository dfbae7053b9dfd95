// Moves a slider in the web page, and prints the seconds until each new picture has been painted.
//
//   node bench/page_redraw.ts STRIDELAB PROGRAM.cu N COUNT
import { readFileSync } from "node:fs";

import { launchBrowser } from "../tests/app/page/browser.ts";
import { Server } from "../tests/app/page/server.ts";

/** Runs in the page. The time ends once the canvas has pixels for a picture whose description names `n`. */
function timeOneMove(field: HTMLInputElement, n: number): Promise<number> {
  const panel = document.querySelector(".picture-panel") ?? document.body;
  const named = new RegExp(`\\b${n}\\b`);
  const start = performance.now();
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!named.test(panel.querySelector("div.unseen")?.textContent.replaceAll(",", "") ?? "")) return;
      observer.disconnect();
      // A canvas only records its commands until something needs the pixels.
      panel.querySelector("canvas")?.getContext("2d")?.getImageData(0, 0, 1, 1);
      resolve((performance.now() - start) / 1000);
    });
    observer.observe(panel, { subtree: true, childList: true, characterData: true });
    field.value = String(n);
    field.dispatchEvent(new Event("change"));
  });
}

const [lab, program, size, count] = process.argv.slice(2);
if (!lab || !program || !size || !count)
  throw new Error("Usage: page_redraw.ts STRIDELAB PROGRAM.cu N COUNT");
const server = new Server(lab);
const browser = await launchBrowser();
try {
  server.write("timed.cu", readFileSync(program, "utf8"));
  await server.start();
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.goto(server.address.href);
  await page.getByRole("button", { name: "timed.cu" }).click();
  await page.locator("[data-canvas=picture]").waitFor();
  const field = await page.getByLabel("n, as a number", { exact: true }).elementHandle();
  for (let move = 0; move < Number(count); ++move) {
    await page.locator(".status[aria-busy=false]").waitFor({ state: "attached" });
    // Each size is new, so that no earlier run can be reused.
    console.log(await field.evaluate(timeOneMove, Number(size) + move));
  }
} finally {
  await browser.close();
  await server.remove();
}
