// Writes pages and opens them in headless Chromium. NANOSHADE names the command, and CHROMIUM the browser if it
// is not `chromium` on the PATH.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "explore-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
  ignoreDefaultArgs: ["--hide-scrollbars"],
});

export async function cleanUp() {
  await browser.close();
  rmSync(folder, { recursive: true });
}

/**
 * Runs a command beside some files.
 * @param {string[]} flags
 * @param {Record<string, string>} files
 * @param {Record<string, string>} environment
 */
export function run(flags, files, command = process.env.NANOSHADE ?? "nanoshade", environment = {}) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return spawnSync(command, flags, { cwd: folder, encoding: "utf8", env: { ...process.env, ...environment } });
}

/**
 * The address of a file that a command has written.
 * @param {string} name
 */
export function addressOf(name) {
  return pathToFileURL(join(folder, name)).href;
}

/**
 * Writes the page about the first of some files, and gives its address.
 * @param {Record<string, string>} files
 * @param {string[]} flags
 */
export function explore(files, ...flags) {
  const { status, stderr } = run(["explore", Object.keys(files)[0], ...flags, "-o", "page.html"], files);
  if (status !== 0) throw new Error(stderr);
  return addressOf("page.html");
}

/** A window of a small laptop's size. */
export function newPage() {
  return browser.newPage({ viewport: { width: 1280, height: 720 } });
}

/** Waits until the next frame is drawn. It runs in the page, through `page.evaluate`. */
export function nextFrame() {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

/**
 * A fragment shader of about so many lines, with loops, jumps and branches.
 * @param {number} lines
 */
export function longShader(lines) {
  const parts = Array.from({ length: lines / 10 }, (_, part) => [
    `    for (int i = 0; i < count; i++) {`,
    `        float reach = distance(uv, lights[i].xy) + ${part}.5;`,
    `        if (reach > lights[i].z)`,
    `            continue;`,
    `        sum += lights[i].w / reach;`,
    `        if (sum > ${part}.25)`,
    `            break;`,
    `    }`,
    `    tint = mix(tint, lights[${part % 8}], fract(sum));`,
    `    sum = sum > tint.x ? sum * 0.5 : sum + tint.y;`,
  ]);
  return `#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Lights { vec4 lights[8]; int count; };
void main() {
    float sum = 0.0;
    vec4 tint = vec4(0.0);
${parts.flat().join("\n")}
    colour = tint * sum;
}
`;
}
