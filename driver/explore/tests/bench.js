// The explorer's part of the benchmark: how a page about 5,000 lines opens and scrolls. Times are by the clock.

import { statSync } from "node:fs";
import { cleanUp, explore, longShader, newPage } from "./browser.js";

const ROUNDS = 5;

/** @param {number[]} times */
function median(times) {
  return times.toSorted((one, other) => one - other)[times.length >> 1];
}

/**
 * How many milliseconds pass from each press of a key until the frame after it.
 * @param {import("playwright-core").Page} page
 * @param {string} key
 */
function pressTimes(page, key, presses = 30) {
  const press = async (/** @type {[string, number]} */ [own, count]) => {
    const times = [];
    while (times.length < count) {
      const start = performance.now();
      document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key: own, bubbles: true, cancelable: true }));
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      times.push(performance.now() - start);
    }
    return times;
  };
  return page.evaluate(press, /** @type {[string, number]} */ ([key, presses]));
}

/** The milliseconds from asking for the page until it is drawn. */
async function firstFrameTime() {
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now();
}

/** The milliseconds between frames, while the diff scrolls by ten lines in each. */
async function scrollTimes() {
  const [view, stamps] = [/** @type {Element} */ (document.querySelector("#diff .rows")), [0]];
  while (stamps.length < 240) {
    view.scrollTop += 160;
    stamps.push(await new Promise(requestAnimationFrame));
  }
  return stamps.slice(2).map((stamp, at) => stamp - stamps[at + 1]);
}

console.log("The page of `explore` for a shader of 5,000 lines: the median and the most");
for (const flags of [["--pipeline", "lowered"], ["--target", "ps_5_0"]]) {
  const start = performance.now();
  const address = explore({ "long.frag": longShader(5000) }, ...flags);
  const megabytes = statSync(new URL(address)).size / 1e6;
  console.log(`  ${flags.join(" ")}: ${megabytes.toFixed(1)} MB, written in ${((performance.now() - start) / 1e3).toFixed(1)} s`);
  const [page, openings] = [await newPage(), []];
  while (openings.length < ROUNDS) {
    await page.goto("about:blank");
    await page.goto(`${address}#pass=lower_jumps&whole=true`);
    openings.push(await page.evaluate(firstFrameTime));
  }
  await page.locator("#diff .rows").focus();
  const rows = {
    "open at a pass": openings,
    "a frame of scrolling": await page.evaluate(scrollTimes),
    "go to the next change": await pressTimes(page, "n"),
    "go to the next pass": await pressTimes(page, "ArrowRight", 4),
  };
  for (const [title, times] of Object.entries(rows)) {
    console.log(`    ${title.padEnd(24)}${[median(times), Math.max(...times)].map((time) => `${time.toFixed(0)} ms`.padStart(9)).join("")}`);
  }
  await page.close();
}
await cleanUp();
