// Takes the picture of the web page. assets/redraw runs it.
//
//   node assets/redraw_page.ts STRIDELAB STRIDED-ADD.cu OUT.png
import { readFileSync } from "node:fs";

import { launchBrowser } from "../tests/app/page/browser.ts";
import { Server } from "../tests/app/page/server.ts";

const [lab, program, path] = process.argv.slice(2);
if (!lab || !program || !path) throw new Error("Usage: redraw_page.ts STRIDELAB STRIDED-ADD.cu OUT.png");
const server = new Server(lab);
const browser = await launchBrowser();
try {
  server.write("strided-add.cu", readFileSync(program, "utf8"));
  await server.start();
  const page = await browser.newPage({ viewport: { width: 1600, height: 900 }, colorScheme: "light" });
  await page.goto(server.address.href);
  await page.getByRole("button", { name: /Strided add/ }).click();
  await page.getByText("6 of 7 steps pass").waitFor({ timeout: 120_000 });
  await page.locator("[data-canvas=picture]").hover({ position: { x: 420, y: 175 } });
  await page.locator(".tooltip").waitFor();
  await page.screenshot({ path });
} finally {
  await browser.close();
  await server.remove();
}
