// Drives the page in headless Chromium. NANOSHADE names the command, and CHROMIUM the browser if it
// is not `chromium` on the PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const SHADER = `#version 450
layout(location = 0) in float x;
layout(location = 0) out float y;
#include "wave.h"
void main() {
    y = cos(x);
    y += wave(x);
}
`;

const folder = mkdtempSync(join(tmpdir(), "explore-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

async function open(t, source, name = "a.frag") {
  writeFileSync(join(folder, name), source);
  writeFileSync(join(folder, "wave.h"), "float wave(float t) {\r\n  return sin(t);\r\n}\r\n");
  execFileSync(process.env.NANOSHADE, ["explore", name, "-o", "page.html"], { cwd: folder });
  const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
  const [url, trouble] = [pathToFileURL(join(folder, "page.html")).href, []];
  page.on("request", (request) => request.url() === url || trouble.push(request.url()));
  page.on("pageerror", (error) => trouble.push(error));
  page.on("console", (message) => trouble.push(message.text()));
  t.after(() => assert.deepEqual(trouble, []));
  await page.goto(url);
  return page;
}

const list = (page, name) => page.getByRole("listbox", { name, exact: true });
const texts = async (lines) => (await lines.allTextContents()).map((text) => text.trim().replace(/[%&]\d+/g, "%"));
const marked = (page, name) => texts(list(page, name).locator(".marked"));
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel);

test("a source line marks what came from it in every column, in includes too", async (t) => {
  const page = await open(t, SHADER);
  await list(page, "source").getByText("return sin(t)").click();
  const shown = await page.locator("#passes .column:visible h2").allTextContents();
  assert.deepEqual(shown.slice(0, 4), ["front_end", "expand_updates", "lower_returns", "inline"]);
  for (const name of shown) {
    const lines = await marked(page, name);
    assert.ok(lines.includes("%: f32 = sin [%]") && !lines.join().includes("cos"), `${name}: ${lines}`);
  }
  await list(page, "inline").getByText("= cos").click();
  assert.deepEqual(await marked(page, "source"), ["y = cos(x);"]);
});

test("lines that a pass left alone are dimmed", async (t) => {
  const column = list(await open(t, SHADER), "expand_updates");
  assert.ok((await texts(column.locator(".new"))).includes("%: f32 = load $y"));
  assert.ok((await texts(column.locator(".same"))).includes("%: f32 = cos [%]"));
  const colour = (kind) => column.locator(kind).first().evaluate((line) => getComputedStyle(line).color);
  assert.notEqual(await colour(".same"), await colour(".new"));
});

test("the keyboard reaches lines, columns, changes and the ladder", async (t) => {
  const page = await open(t, SHADER);
  for (let line = 1; line < 6; line++) await page.keyboard.press("ArrowDown");
  assert.deepEqual(await marked(page, "front_end"), ["%: f32 = load $x", "%: f32 = cos [%]", "store $y, %"]);
  for (const key of ["ArrowRight", "ArrowRight", "n"]) await page.keyboard.press(key);
  assert.equal(await focused(page), "expand_updates");
  assert.deepEqual(await marked(page, "source"), ["y += wave(x);"]);
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".marked:visible").count(), 0);
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal(await focused(page), (await page.locator("nav .name").allTextContents())[1]);
});

test("the ladder has each IR, with forms, counts and times", async (t) => {
  const page = await open(t, SHADER);
  const rung = page.locator("nav li", { hasText: "expand_loops" });
  assert.match(await rung.innerText(), /− For DoWhile\n\+ Loop\n\d+ instructions · [\d.]+ [µm]s\nPlainLoops/);
  await page.getByLabel("Passes that changed nothing").check();
  assert.equal(await page.locator("#passes .column:visible").count(), await page.locator("nav button").count());
});

test("it follows the system's theme, unless another is chosen", async (t) => {
  const page = await open(t, SHADER);
  const isDark = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await isDark(), true);
  await page.getByLabel("Theme").selectOption("Light");
  assert.equal(await isDark(), false);
});

test("shader text and file names stay text", async (t) => {
  const [comment, name] = ["// </script><!--<script><b id=bold>&amp; /* data */ $& \u2028", "<i>&lt;.frag"];
  const page = await open(t, `${SHADER}${comment}\n`, name);
  assert.equal(await list(page, "source").locator("[data-number='9']").textContent(), comment);
  assert.equal(await page.locator("h1").textContent(), name);
  assert.equal(await page.locator("b, i").count(), 0);
});

test("at 5,000 instructions only the lines in view are elements", async (t) => {
  const body = Array.from({ length: 1000 }, (_, line) => `    y += x * ${line}.5;`).join("\n");
  const page = await open(t, SHADER.replace("    y = cos(x);", body));
  assert.match(await page.locator("nav li", { hasText: "build_ssa" }).innerText(), /[5-9],\d\d\d instructions/);
  await page.keyboard.press("End");
  for (let line = 0; line < 6; line++) await page.keyboard.press("ArrowUp");
  assert.ok((await marked(page, "inline")).includes("%: f32 = constant 999.5"));
  assert.ok((await page.locator(".line").count()) < 1000);
});
