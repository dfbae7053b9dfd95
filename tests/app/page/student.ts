import assert from "node:assert/strict";
import { after, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import type { BrowserContextOptions, Locator, Page } from "playwright-core";

import { launchBrowser } from "./browser.ts";
import { Server } from "./server.ts";

/** Only a test that is going to fail waits this long. */
const patienceMs = 90_000;

const browser = await launchBrowser();
after(() => browser.close());

/** Repeats a check until it no longer throws. */
export async function eventually(check: () => unknown): Promise<void> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(200);
  }
}

export async function startServer(t: TestContext, options?: Parameters<Server["start"]>[0]): Promise<Server> {
  const server = new Server();
  t.after(() => server.remove());
  await server.start(options);
  return server;
}

/** One tab, used as a student would use it. Any script error, or request to another host, fails the test. */
export class Student {
  readonly page: Page;
  readonly editor: Locator;
  readonly #faults: string[];

  private constructor(page: Page, faults: string[]) {
    this.page = page;
    this.editor = page.getByRole("textbox", { name: /^The code of/ });
    this.#faults = faults;
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (message) => {
      // Chromium itself tries to add style attributes when text is typed over a selection.
      if (message.text().includes("unsafe-hashes")) return;
      if (/Content Security Policy|CodeMirror plugin crashed/.test(message.text()))
        faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!/^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url())) faults.push(request.url());
    });
  }

  static async visit(t: TestContext, address: URL, options: BrowserContextOptions = {}): Promise<Student> {
    const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
    context.setDefaultTimeout(patienceMs);
    const faults: string[] = [];
    t.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    const student = new Student(await context.newPage(), faults);
    await student.page.goto(address.href);
    return student;
  }

  /** Another tab of the same browser, which shares this one's storage. */
  async newTab(address: URL): Promise<Student> {
    const student = new Student(await this.page.context().newPage(), this.#faults);
    await student.page.goto(address.href);
    return student;
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  picture(name = "picture"): Locator {
    return this.page.locator(`[data-canvas="${name}"]`);
  }

  /** What a screen reader is told of a picture. */
  async description(name = "picture"): Promise<string> {
    const id = await this.picture(name).getAttribute("aria-describedby");
    return (await this.page.locator(`[id="${id ?? ""}"] p`).allTextContents()).join("\n");
  }

  async pixels(name = "picture"): Promise<string> {
    return this.picture(name)
      .locator("canvas")
      .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  }

  async sees(text: string | RegExp): Promise<void> {
    await this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  async chooseLesson(title: string): Promise<void> {
    await this.page.getByRole("region", { name: "The course" }).getByText(title, { exact: true }).click();
  }

  async openFile(file: string): Promise<void> {
    await this.button(file).click();
    await this.editor.waitFor();
  }

  async typeAtEnd(text: string): Promise<void> {
    await this.editor.press("Control+End");
    await this.page.keyboard.type(text);
  }

  /** Finds some text with the editor's own search, and types over it. */
  async typeOver(old: string, text: string): Promise<void> {
    const { keyboard } = this.page;
    await this.editor.press("Control+f");
    await this.page.getByRole("textbox", { name: "Find" }).fill(old);
    await keyboard.press("End");
    await keyboard.press("Enter");
    await keyboard.press("Escape");
    await keyboard.type(text);
  }

  /** Waits until the lines that the editor has laid out match a pattern. */
  async hasCode(pattern: RegExp): Promise<void> {
    await eventually(async () => assert.match(await this.editor.innerText(), pattern));
  }
}
