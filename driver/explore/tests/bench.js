// The explorer's part of the benchmark: how a page about 5,000 lines opens and scrolls.

import { statSync } from "node:fs";
import { cleanUp, explore, longShader, newPage, nextFrame } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * Prints the median and the most that an action takes, up to the frame after it.
 * @param {Page} page
 * @param {string} title
 * @param {number} rounds
 * @param {() => Promise<unknown>} action
 */
async function measure(page, title, rounds, action) {
  /** @type {number[]} */
  const times = [];
  while (times.length < rounds) {
    const start = performance.now();
    await action();
    await page.evaluate(nextFrame);
    times.push(performance.now() - start);
  }
  times.sort((one, other) => one - other);
  const figures = [times[rounds >> 1], times[rounds - 1]];
  console.log(`    ${title.padEnd(24)}${figures.map((time) => time.toFixed(0).padStart(7)).join("")}`);
}

console.log("The page of `explore` for a shader of 5,000 lines, in milliseconds: the median and the most");
for (const flags of ["--pipeline lowered", "--target ps_5_0"]) {
  const start = performance.now();
  const address = `${explore({ "long.frag": longShader(5000) }, ...flags.split(" "))}#pass=lower_jumps&whole=true`;
  const [megabytes, seconds] = [statSync(new URL(address)).size / 1e6, (performance.now() - start) / 1e3];
  console.log(`  ${flags}: ${megabytes.toFixed(1)} MB, written in ${seconds.toFixed(1)} s`);
  const page = await newPage();
  await page.goto(address);
  await measure(page, "open at a pass", 5, () => page.reload());
  const view = page.locator("#diff .rows");
  const element = await view.elementHandle();
  await view.focus();
  await measure(page, "scroll by ten lines", 100, async () => element?.evaluate((rows) => rows.scrollBy(0, 160)));
  await measure(page, "go to the next change", 20, () => page.keyboard.press("n"));
  await measure(page, "go to the next pass", 3, () => page.keyboard.press("ArrowRight"));
  await page.close();
}
await cleanUp();
