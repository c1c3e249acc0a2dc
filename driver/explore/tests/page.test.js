// Uses the page as a person does. FAULTY names the test program `faulty_passes`, which is a command with a wrong pass.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { addressOf, cleanUp, explore, longShader, newPage, nextFrame, run } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const LOOP = readFileSync(new URL("loop.frag", import.meta.url), "utf8");
const SHORT = `#version 450
layout(location = 0) in float x;
layout(location = 0) out float y;
#include "wave.h"
#define TWICE(v) (v * 2.0)
void main() {
    y = vec2(x, 1.0)[gl_SampleID];
    y += wave(x);
    y = TWICE(cos(y));
}
`;
const WAVE = "float wave(float t) {\r\n  return sin(t);\r\n}\r\n";

after(cleanUp);

/**
 * Opens an address. The test fails if the page has an error or asks for anything more.
 * @param {import("node:test").TestContext} t
 * @param {string} address
 */
async function open(t, address) {
  const page = await newPage();
  page.setDefaultTimeout(15_000);
  /** @type {unknown[]} */
  const trouble = [];
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
  page.on("pageerror", (error) => trouble.push(error));
  page.on("console", (message) => trouble.push(message.text()));
  t.after(() => page.close().then(() => assert.deepEqual(trouble, [])));
  await page.goto(address);
  return page;
}

/** @type {(t: import("node:test").TestContext, ...flags: string[]) => Promise<Page>} */
const openLoop = (t, ...flags) =>
  open(t, explore({ "loop.frag": LOOP }, ...(flags.length ? flags : ["--pipeline", "lowered"])));

/** @type {(page: Page, pass: string) => Promise<void>} */
const choose = (page, pass) => page.locator("#ladder").getByText(pass, { exact: true }).click();

/** @type {(page: Page, text: string) => Promise<void>} */
const clickSource = (page, text) => page.locator("#source .row", { hasText: text }).click();

/** @type {(page: Page, ...keys: string[]) => Promise<void>} */
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/**
 * The text of each element that is wholly in view in its pane, with no numbers for values.
 * @type {(page: Page, selector: string) => Promise<string[]>}
 */
async function inView(page, selector) {
  // A pane that was hidden gets its rows only in the next frame.
  await page.evaluate(nextFrame);
  return page.locator(selector).evaluateAll((elements) => {
    const isInView = (/** @type {Element} */ element) => {
      const [own, pane] = [element, element.closest(".rows") ?? document.body].map((one) =>
        one.getBoundingClientRect(),
      );
      return own.height > 0 && own.top >= pane.top - 1 && own.bottom <= pane.bottom + 1 && own.right <= innerWidth;
    };
    return elements.filter(isInView).map((element) => (element.textContent ?? "").trim().replace(/[%&]\d+/g, "%"));
  });
}

const CURSOR = "#diff .row[aria-selected=true] .cell:last-child";
const CHANGES = "#diff .cell:is(.changed, .added, .removed, .movedIn, .movedOut)";
/** @type {(page: Page) => Promise<string | null>} */
const chosenPass = (page) => page.locator("#stage-name").textContent();
/** @type {(page: Page) => Promise<string | null | undefined>} */
const focused = (page) => page.evaluate(() => document.activeElement?.ariaLabel);

test("lower_jumps shows what it removed beside what it added, aligned and in view", async (t) => {
  const page = await openLoop(t);
  await choose(page, "lower_jumps");
  const sides = async (/** @type {string} */ text) =>
    inView(page, `#diff .row:has(.cell:first-child:has-text("${text}")) .cell`);
  assert.deepEqual(await sides("loop body"), ["loop body {", "until body {"]);
  assert.deepEqual(await sides("continue"), ["continue", "store $execute_flag, %"]);
  assert.deepEqual(await sides("= lt ["), ["%: bool = lt [%, %]", "%: bool = lt [%, %]"]);
  await page.getByRole("button", { name: "All lines" }).click();
  const overflowing = await page
    .locator(".cell")
    .evaluateAll((cells) =>
      cells
        .filter((cell) => cell.scrollWidth > cell.clientWidth || cell.scrollHeight > cell.clientHeight)
        .map((cell) => cell.textContent),
    );
  assert.deepEqual(overflowing, []);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 1280);
  await choose(page, "build_ssa");
  assert.ok((await inView(page, "#diff .removed")).includes("$sum = local f32"));
});

test("a pass that changes one instruction marks one line, whatever is renumbered", async (t) => {
  const page = await open(t, explore({ "a.frag": SHORT, "wave.h": WAVE }));
  await choose(page, "expand_updates");
  const added = await inView(page, "#diff .cell:last-child:is(.changed, .added)");
  assert.deepEqual(added, ["%: f32 = load $y", "store $y, %"]);
  await choose(page, "expand_subscripts");
  assert.deepEqual(await inView(page, CHANGES), ["%: f32 = subscript %, %", "%: f32 = extract_lane %, %"]);
  assert.equal(await page.locator("#stage-figures .tally").innerText(), "~1");
});

test("a source line's instructions are in view in each pass, and a key goes to the next", async (t) => {
  const page = await openLoop(t);
  await clickSource(page, "colour = vec4(sum)");
  for (const pass of await page.locator("#ladder .pass:visible").allTextContents()) {
    await choose(page, pass);
    assert.match((await inView(page, "#diff .marked")).join(), /store \$colour/, pass);
  }
  await choose(page, "front_end");
  await clickSource(page, "for (int i");
  assert.match(await page.locator("#diff .cue.below").innerText(), /↓ \d+ marked lines · m/);
  const seen = new Set();
  for (let turn = 0; turn < 20; turn++) {
    await press(page, "m");
    seen.add((await inView(page, `${CURSOR}.marked`))[0]);
  }
  assert.ok(seen.has("store $i, %") && seen.has("} step {") && !seen.has(undefined), [...seen].join());
});

test("each jump is credited with its store to a flag", async (t) => {
  const page = await openLoop(t);
  await choose(page, "lower_jumps");
  await clickSource(page, "continue;");
  assert.deepEqual(await inView(page, "#diff .marked:last-child"), [
    "%: bool = constant false",
    "store $execute_flag, %",
  ]);
  await clickSource(page, "break;");
  assert.deepEqual(await inView(page, "#diff .marked:last-child"), ["%: bool = constant true", "store $break_flag, %"]);
  await page.locator("#diff .marked", { hasText: "constant true" }).click();
  assert.match(await page.locator("#status").innerText(), /From line 14\. Made from break\./);
});

for (const [target, label, division] of [
  ["ps_5_0", "ps_5_0", /^div /],
  ["ps_3_0", "ps_3_0", /^rcp /],
  ["spirv", "SPIR-V", /OpFDiv/],
]) {
  test(`the assembly for ${target} is the last column, linked to the source`, async (t) => {
    const page = await openLoop(t, "--target", String(target));
    assert.equal(await page.locator("main > :last-child h2").innerText(), label);
    assert.equal(await page.locator("#ladder .rung").last().innerText(), label);
    await clickSource(page, "sum += lights");
    const marked = await inView(page, "#code .marked");
    const line = marked.findIndex((text) => text.match(division));
    assert.ok(line >= 0 && !marked.join().match(/sqrt|rsq|Distance/), marked.join("\n"));
    // Only the lines in view are elements, and an unrolled loop is long.
    await clickSource(page, "float reach");
    await press(page, "Escape");
    await page
      .locator("#code .row", { hasText: /sqrt|rsq|Distance/ })
      .first()
      .click();
    assert.match((await inView(page, "#source .marked")).join(), /float reach = distance/);
  });
}

test("the search finds names and forms, in this pass or in a later one", async (t) => {
  const page = await openLoop(t);
  await press(page, "/");
  await page.keyboard.type("execute_flag");
  assert.equal(await page.locator("#finds").innerText(), "0 matches here");
  await press(page, "Enter");
  assert.equal(await chosenPass(page), "lower_jumps");
  assert.deepEqual(await inView(page, CURSOR), ["$execute_flag = local bool"]);
  await press(page, "Enter");
  assert.deepEqual(await inView(page, CURSOR), ["store $execute_flag, %"]);
  await press(page, "Escape", "Tab", "Tab", "Tab", "S");
  assert.deepEqual(await inView(page, CURSOR), ["$execute_flag = local bool"]);
  await page.getByLabel("Search").fill("IfPhi");
  await press(page, "Enter");
  assert.equal(await chosenPass(page), "build_ssa");
  assert.match((await inView(page, CURSOR))[0], /if_phi/);
  await page.getByLabel("Search").fill("lights[i].w");
  assert.deepEqual(await inView(page, "#source .found"), ["sum += lights[i].w / reach;"]);
});

test("the table sorts by time and by size, and its times are of repeated runs", async (t) => {
  const page = await openLoop(t);
  await page.getByRole("button", { name: "Table" }).click();
  assert.ok(Number((await page.locator("caption").innerText()).match(/median of (\d+) runs/)?.[1]) >= 3);
  const figures = async (/** @type {string} */ column) =>
    (await page.locator(`td.${column}`).allTextContents()).map(
      (text) => (parseFloat(text) || 0) * (text.endsWith("ms") ? 1000 : 1),
    );
  for (const [title, column] of [
    ["Time", "time"],
    ["Instructions", "size"],
  ]) {
    for (const way of [-1, 1]) {
      await page.getByRole("button", { name: title }).click();
      const sorted = await figures(column);
      assert.deepEqual(
        sorted,
        sorted.toSorted((one, other) => way * (one - other)),
      );
      assert.notEqual(sorted[0], sorted.at(-1));
    }
  }
  await page.locator("table").getByRole("button", { name: "lower_jumps" }).click();
  assert.equal(await chosenPass(page), "lower_jumps");
  assert.ok((await inView(page, CHANGES)).includes("continue"));
});

test("with the keyboard alone, the focus and the place are kept", async (t) => {
  const page = await openLoop(t);
  await press(page, ...Array(11).fill("ArrowDown"));
  while ((await focused(page)) !== "program") await press(page, "Tab");
  while (!(await inView(page, CURSOR))[0].includes("= div")) await press(page, "ArrowDown");
  const place = async () => [
    await page
      .locator(CURSOR)
      .innerText()
      .then((text) => text.match(/%\d+: f32 = div/)?.[0]),
    await focused(page),
    (await inView(page, CURSOR)).length,
  ];
  const [start, height] = [await place(), (await page.locator(CURSOR).boundingBox())?.y];
  for (const [key, end] of [
    ["ArrowRight", "back_end"],
    ["ArrowLeft", "front_end"],
  ]) {
    while ((await chosenPass(page)) !== end) {
      await press(page, key);
      assert.deepEqual(await place(), start, `${await chosenPass(page)}`);
    }
  }
  assert.ok(height !== undefined && start[0] !== undefined);
  await press(page, "t", "f", "d", "/", "Escape", "?", "Escape", "c", "u");
  assert.deepEqual(await place(), start);
  assert.deepEqual(await inView(page, "#source .marked"), ["sum += lights[i].w / reach;"]);
  while ((await focused(page)) !== "passes") await press(page, "Shift+Tab");
  await press(page, "ArrowDown", "ArrowDown");
  assert.deepEqual([await chosenPass(page), await focused(page)], ["expand_updates", "passes"]);
});

test("the page shows its options, and a link opens the same view", async (t) => {
  const page = await openLoop(t, "--target", "ps_5_0", "-D", "NAME=a b");
  assert.equal(
    await page.locator("#command").innerText(),
    "nanoshade explore loop.frag --target ps_5_0 -D 'NAME=a b' -o page.html",
  );
  await choose(page, "relax_algebra");
  await clickSource(page, "sum += lights");
  await press(page, "m", "m", "u", "c");
  await page.waitForURL(/code=false/);
  const view = async (/** @type {Page} */ own) => [
    await chosenPass(own),
    await inView(own, CURSOR),
    await inView(own, "#source .marked"),
    await own.locator("[aria-pressed=true]").allTextContents(),
  ];
  assert.deepEqual(await view(await open(t, page.url())), await view(page));
  const stale = await open(t, page.url().replace(/#.*/, "#pass=gone&line=999&row=-1&tab=none&sort=%&query=%28"));
  assert.equal(await chosenPass(stale), "front_end");
});

test("a rung's forms say what a pass may write, and why not the rest", async (t) => {
  const page = await openLoop(t);
  await choose(page, "lower_jumps");
  await press(page, "f");
  assert.deepEqual((await page.locator(".removes dt").allTextContents()).toSorted(), ["Break", "Continue", "Loop"]);
  const reason = (/** @type {string} */ form) =>
    page.locator(`.exclusions dt:has(+ dd .chip:text-is("${form}"))`).innerText();
  assert.deepEqual([await reason("For"), await reason("IfPhi")], ["Removed by expand_loops", "Not until build_ssa"]);
  await page.locator(".allowed").getByRole("button", { name: "Until" }).click();
  assert.deepEqual(await inView(page, CURSOR), ["until body {"]);
});

for (const command of ["check", "prove"]) {
  test(`${command} opens the page at the pass that it blames, with the inputs and the first value that differs`, async (t) => {
    const source = `#version 450
      layout(binding = 0) buffer Data { int a, b, c; };
      void main() {
        int product = a * 3;
        int sum = product + b;
        c = sum * 5;
      }`;
    const ran = run([command, "--explore", `${command}.comp`], { [`${command}.comp`]: source }, process.env.FAULTY, {
      FAULT: "subtract",
    });
    assert.equal(ran.status, 1);
    assert.match(
      ran.stdout + ran.stderr,
      new RegExp(`nanoshade-failures/${command}.comp.html shows what \`faulty\` did`),
    );
    const page = await open(t, addressOf(`nanoshade-failures/${command}.comp.html`));
    assert.equal(await chosenPass(page), "faulty");
    const [reason, value, inputs] = await page.locator("#fault dd").allTextContents();
    assert.match(reason, /^word 2 of the buffer Data was -?\d+, and is now -?\d+$/);
    assert.match(value, /^%\d+: i32 = sub \[%\d+, %\d+\] gives -?\d+, and gave -?\d+ \(line 5\)$/);
    assert.match(inputs, /^\/\/ (seed|given|fill): /);
    assert.deepEqual(await inView(page, "#diff .row[aria-selected=true] .cell"), [
      "%: i32 = add [%, %]",
      "%: i32 = sub [%, %]",
    ]);
    assert.deepEqual(await inView(page, "#source .marked"), ["int sum = product + b;"]);
  });
}

test("a pass that panics is shown with what it was given", async (t) => {
  run(["check", "--explore", "loop.frag"], { "loop.frag": LOOP }, process.env.FAULTY, { FAULT: "panic" });
  const page = await open(t, addressOf("nanoshade-failures/loop.frag.html"));
  assert.deepEqual(
    [await chosenPass(page), await page.locator("#fault dd").allTextContents()],
    ["faulty", ["it panicked"]],
  );
  assert.ok((await inView(page, "#diff .cell")).includes("function @main() entry {"));
});

test("code is linked to lines in includes, and to where a macro is used", async (t) => {
  const page = await open(t, explore({ "a.frag": SHORT, "wave.h": WAVE }));
  await clickSource(page, "return sin(t)");
  assert.ok((await inView(page, "#diff .marked")).includes("%: f32 = sin [%]"));
  await page.locator("#diff .row", { hasText: "= mul" }).click();
  assert.deepEqual(await inView(page, "#source .marked"), ["y = TWICE(cos(y));"]);
});

test("it follows the system's theme, unless another is chosen", async (t) => {
  const page = await openLoop(t);
  const isDark = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)?.[0]) < 128);
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await isDark(), true);
  await page.getByLabel("Theme").selectOption("Light");
  assert.equal(await isDark(), false);
});

test("shader text, file names, options and the search stay text", async (t) => {
  const [comment, name] = ["// </script><!--<script><u id=bold>&amp; /* data */ $& \u2028", "<i>&lt;.frag"];
  const page = await open(t, `${explore({ [name]: `${LOOP}${comment}\n` }, "-D", "A=<i>")}#query=<u id`);
  assert.equal(await page.locator("#source [data-label='18']").textContent(), comment);
  assert.equal(await page.locator("h1").textContent(), name);
  assert.deepEqual(await inView(page, "#source .find"), ["<u id"]);
  assert.equal(await page.locator("u, i").count(), 0);
});

test("of a long shader, only the lines in view are elements", async (t) => {
  const page = await open(t, explore({ "long.frag": longShader(1000) }, "--pipeline", "lowered"));
  await press(page, "End", "ArrowUp");
  await choose(page, "lower_jumps");
  assert.ok((await inView(page, "#diff .marked")).includes("store $colour, %"));
  assert.match((await inView(page, "#code .marked")).join(), /OpStore/);
  assert.ok((await page.locator(".row").count()) < 200);
});
