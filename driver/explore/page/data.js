// What the compiler wrote into the page. The crate's `Data` is the other side of these types.

/**
 * @typedef {"same" | "kept" | "changed" | "removed" | "added" | "movedOut" | "movedIn"} Edit
 * @typedef {{ median: number, least: number, most: number }} Time In microseconds.
 *
 * @typedef {object} Stage The front end, a pass or the back end.
 * @property {string} name
 * @property {number | null} from The rung that a pass reads.
 * @property {number | null} to The rung that it writes.
 * @property {boolean} isSkipped
 * @property {number | null} instructions
 * @property {Time | null} time
 * @property {number} firstLine The id of the first line that it wrote.
 * @property {[Edit, number][]} edits
 *
 * @typedef {object} Lines The lines of IR text of all stages, by id.
 * @property {[text: string, form: string][]} texts
 * @property {number[]} text A position in `texts`.
 * @property {number[]} origin The source line, counted through all files.
 * @property {number[]} source The line that it was made from.
 *
 * @typedef {{ name: string, kind: string, summary: string, fields: string[], removedBy: string | null }} Member
 * @typedef {{ name: string, summary: string, allows: number[] }} Rung
 * @typedef {{ target: string, bytes: number, lines: string[], origins: number[] }} Code
 * @typedef {{ lines: [number, number], values: [string, string], earlierRuns: number }} Divergence
 * @typedef {{ reason: string, origin: number, inputs: string | null, hasResult: boolean,
 *   divergence: Divergence | null }} Fault
 * @typedef {{ name: string, command: string, version: string, files: { name: string, lines: string[] }[],
 *   lines: Lines, stages: Stage[], runs: number, members: Member[], rungs: Rung[], code: Code | null,
 *   fault: Fault | null }} Data
 */

/** No line, row or origin. */
export const NONE = -1;

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const LAST_STAGE = data.stages.length - 1;

/** Each stage's name. One that comes again has its turn after it, as in `simplify.2`. */
export const stageNames = data.stages.map(({ name }, position) => {
  const turn = data.stages.slice(0, position + 1).filter((other) => other.name === name).length;
  return turn === 1 ? name : `${name}.${turn}`;
});

/** The file and the number of each origin. */
export const sourceLines = data.files.flatMap((file, position) =>
  file.lines.map((text, line) => ({ text, number: line + 1, file: position })),
);

/** @param {number} id @returns {string} */
export function textOf(id) {
  return data.lines.texts[data.lines.text[id]][0];
}

/** @param {number} origin @returns {string} */
export function placeName(origin) {
  const { number, file } = sourceLines[origin];
  return file === 0 ? `line ${number}` : `line ${number} of ${data.files[file].name}`;
}
