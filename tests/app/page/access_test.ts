// The page by keyboard, by touch, and as axe-core sees it.
import assert from "node:assert/strict";
import { test } from "node:test";

import type { Locator } from "playwright-core";

import { violations } from "./browser.ts";
import { eventually, startServer, Student } from "./student.ts";

async function isAccessible({ page }: Student): Promise<void> {
  assert.deepEqual(await violations(page), []);
  // Only colours differ between the themes.
  const swapTheme = () =>
    page.evaluate(() => {
      const { dataset } = document.body;
      dataset.theme = dataset.theme === "dark" ? "light" : "dark";
    });
  await swapTheme();
  assert.deepEqual(await violations(page, ["color-contrast", "link-in-text-block"]), []);
  await swapTheme();
}

async function hasFocus(target: Locator): Promise<boolean> {
  return target.evaluate((element) => element === document.activeElement);
}

/** Presses Tab until a control has the focus. Escape comes first in the editor, as its hint says. */
async function tabTo({ page }: Student, target: Locator): Promise<void> {
  const element = await target.elementHandle();
  for (let presses = 0; presses < 120; ++presses) {
    const place = await element.evaluate((wanted) =>
      wanted === document.activeElement ? "there" : document.activeElement?.className,
    );
    if (place === "there") return;
    if (place?.includes("cm-content")) await page.keyboard.press("Escape");
    await page.keyboard.press("Tab");
  }
  assert.fail(`Tab does not reach ${target.toString()}.`);
}

async function press(student: Student, target: Locator): Promise<void> {
  await tabTo(student, target);
  await student.page.keyboard.press("Enter");
}

async function checkWorkbench(student: Student): Promise<void> {
  const { page } = student;
  await press(student, student.button(/^Hint 1/));
  await student.sees("There are two device pointers");
  await student.button(/^Hint 2 of 3/).press("Enter");
  await student.button(/^Hint 3 of 3/).press("Enter");
  await page.locator(".step-notes:focus").waitFor();
  await tabTo(student, student.editor);
  await student.picture().waitFor();
  await isAccessible(student);

  await tabTo(student, page.getByRole("slider", { name: "n", exact: true }));
  await page.keyboard.press("ArrowRight");
  await eventually(async () => assert.match(await student.description(), /\b101\b/));

  await tabTo(student, student.picture());
  const spoken = page.locator(".picture-panel [role=status]");
  await page.keyboard.press("ArrowRight");
  await eventually(async () => assert.match((await spoken.textContent()) ?? "", /\[\d+\]/));
  const index = Number(/\[(\d+)\]/.exec((await spoken.textContent()) ?? "")?.[1]);
  await page.keyboard.press("ArrowRight");
  await spoken.getByText(`[${index + 1}]`).waitFor();
  await page.keyboard.press("n");
  await page.locator("[aria-live=polite] .tooltip").waitFor();

  await page.getByRole("tab", { name: "Map" }).press("ArrowRight");
  await page.getByRole("application", { name: /Speed/ }).waitFor();
  await press(student, student.button("Describe"));
  await student.editor.pressSequentially("oops ");
  await page.locator(".cm-line[data-label=error]").first().waitFor();
  await isAccessible(student);
}

test("every screen works by keyboard, and breaks no rule of WCAG 2.1 AA", async (t) => {
  const server = await startServer(t);
  const student = await Student.visit(t, server.address);
  const { page } = student;

  await t.test("the home page and a dialog", async () => {
    await student.sees("Strided add");
    await isAccessible(student);
    await student.button("New file…").press("Enter");
    await page.getByRole("radio").first().waitFor();
    await isAccessible(student);
    await page.keyboard.press("Escape");
    assert.ok(await hasFocus(student.button("New file…")));
  });

  await t.test("a chapter, with a figure and a definition", async () => {
    await student.button(/Strided add/).press("Enter");
    await student.picture("figure:0").waitFor();
    assert.ok(await hasFocus(page.getByRole("heading", { level: 1 })));
    await press(student, page.locator(".term").first());
    await student.sees("Open the glossary");
    await isAccessible(student);
    const before = await student.description("figure:0");
    await tabTo(student, page.getByRole("slider").first());
    await page.keyboard.press("ArrowRight");
    await eventually(async () => assert.notEqual(await student.description("figure:0"), before));
    await student.button("Glossary").press("Enter");
    await page.getByRole("heading", { name: "Glossary" }).waitFor();
    await page.goBack();
    await page.getByRole("heading", { name: "Strided add", level: 1 }).waitFor();
    await page.keyboard.press("F4");
  });

  await t.test("the workbench", () => checkWorkbench(student));

  await t.test("a tablet's screen, by touch", async (inner) => {
    const tablet = await Student.visit(inner, server.address, { hasTouch: true, isMobile: true });
    await tablet.page.getByRole("tab", { name: "Map" }).tap();
    await tablet.page.getByRole("application", { name: /Map/ }).waitFor();
    for (const [width, height] of [
      [1024, 768],
      [320, 640],
      [768, 1024],
    ] as const) {
      await tablet.page.setViewportSize({ width, height });
      const overflow = () =>
        [...document.querySelectorAll("html, main")].map((one) => one.scrollWidth - one.clientWidth);
      await eventually(async () => assert.deepEqual(await tablet.page.evaluate(overflow), [0, 0]));
    }
    await eventually(async () => {
      await tablet.picture().tap({ position: { x: 200, y: 120 } });
      assert.equal(await tablet.page.locator(".tooltip").count(), 1);
    });
  });

  await t.test("a menu, while disconnected", async () => {
    await server.stop();
    await student.sees("Disconnected.");
    await student.button("Settings").press("Enter");
    await isAccessible(student);
  });

  await t.test("axe-core does notice a fault", async () => {
    await page.evaluate(() => document.body.append(document.createElement("button")));
    assert.match((await violations(page, ["button-name"])).join(), /^button-name/);
  });
});
