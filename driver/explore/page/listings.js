// Each stage's program as rows: the lines before it beside the lines after it.

import { NONE, data } from "./data.js";

/**
 * @typedef {import("./data.js").Edit} Edit
 * @typedef {object} Diff
 * @property {Int32Array} left The id of each row's line before the stage, or `NONE`.
 * @property {Int32Array} right The same after it.
 * @property {Edit[]} leftEdits What happened to each.
 * @property {Edit[]} rightEdits
 */

/** @type {Diff[]} */
const diffs = [];

/** @param {Edit} edit @returns {boolean} */
export function isChange(edit) {
  return edit !== "same" && edit !== "kept";
}

/** How many lines each stage removed, added, changed and moved, and by how many instructions the program grew. */
export const figures = data.stages.map(({ edits, instructions, from }, position) => {
  const count = (/** @type {Edit} */ wanted) =>
    from === null ? 0 : edits.reduce((sum, [edit, times]) => sum + (edit === wanted ? times : 0), 0);
  const earlier = from === null ? null : data.stages[position - 1].instructions;
  return {
    removed: count("removed"),
    added: count("added"),
    changed: count("changed"),
    moved: count("movedIn"),
    growth: instructions === null || earlier === null ? 0 : instructions - earlier,
    isIdle: from !== null && instructions !== null && !edits.some(([edit]) => isChange(edit)),
  };
});

/** @param {number} stage @returns {Diff} */
export function diffOf(stage) {
  while (diffs.length <= stage) diffs.push(nextDiff(data.stages[diffs.length], diffs.at(-1)));
  return diffs[stage];
}

/** @type {WeakMap<Diff, Diff>} */
const restingDiffs = new WeakMap();

/**
 * The result of a stage, on both sides. Stages that do nothing share it.
 * @param {Diff} diff
 * @returns {Diff}
 */
function resting(diff) {
  let rest = restingDiffs.get(diff);
  if (!rest) {
    const ids = diff.right.filter((id) => id !== NONE);
    const edits = Array.from(ids, () => /** @type {Edit} */ ("same"));
    rest = { left: ids, right: ids, leftEdits: edits, rightEdits: edits };
    restingDiffs.set(diff, rest).set(rest, rest);
  }
  return rest;
}

/** @param {import("./data.js").Stage} stage @param {Diff | undefined} previous @returns {Diff} */
function nextDiff({ edits, firstLine }, previous) {
  if (previous && edits.every(([edit]) => edit === "same")) return resting(previous);
  const before = previous?.right.filter((id) => id !== NONE) ?? [];
  const most = edits.reduce((sum, [, times]) => sum + times, 0);
  const [left, right] = [new Int32Array(most).fill(NONE), new Int32Array(most).fill(NONE)];
  /** @type {Edit[][]} */
  const [leftEdits, rightEdits] = [Array(most).fill("same"), Array(most).fill("same")];
  // Between two lines that both sides have, each side fills its own rows, so that they lie side by side.
  let [leftRow, rightRow, read, written] = [0, 0, 0, firstLine];
  for (const [edit, times] of edits) {
    const hasLeft = edit !== "added" && edit !== "movedIn";
    const hasRight = edit !== "removed" && edit !== "movedOut";
    if (hasLeft && hasRight) leftRow = rightRow = Math.max(leftRow, rightRow);
    for (let turn = 0; turn < times; turn++) {
      if (hasRight) {
        right[rightRow] = edit === "same" ? before[read] : written++;
        rightEdits[rightRow++] = edit;
      }
      if (hasLeft) {
        left[leftRow] = before[read++];
        leftEdits[leftRow++] = edit;
      }
    }
  }
  const rows = Math.max(leftRow, rightRow);
  return { left: left.subarray(0, rows), right: right.subarray(0, rows), leftEdits, rightEdits };
}

/**
 * The line that the stage made one of its lines from.
 * @param {number} stage
 * @param {number} id
 * @returns {number}
 */
export function sourceIn(stage, id) {
  return id >= data.stages[stage].firstLine && data.stages[stage].edits.length > 0 ? data.lines.source[id] : NONE;
}

/** @param {Int32Array} side @param {number} row @returns {number} */
function nearestLine(side, row) {
  return side.subarray(row).find((id) => id !== NONE) ?? side.findLast((id) => id !== NONE) ?? NONE;
}

/**
 * The row of another stage that shows what became of a row, or what it was.
 * @type {(row: number, from: number, to: number) => number}
 */
export function followRow(row, from, to) {
  for (let stage = from; stage !== to && row !== NONE; stage += Math.sign(to - from)) {
    const { left, right } = diffOf(stage);
    const [own, opposite] = to > from ? [right, left] : [left, right];
    let id = own[row];
    if (id === NONE && to > from) id = right.findLast((made) => sourceIn(stage, made) === opposite[row]) ?? NONE;
    else if (id === NONE) id = sourceIn(stage, opposite[row]);
    if (id === NONE) id = nearestLine(own, row);
    row = id === NONE ? NONE : (to > from ? diffOf(stage + 1).left : diffOf(stage - 1).right).indexOf(id);
  }
  return row;
}

/**
 * How many lines that pass a test a stage leaves, and whether it changed any such line.
 * @param {number} stage
 * @param {(id: number) => boolean} test
 */
export function census(stage, test) {
  const { left, right, leftEdits, rightEdits } = diffOf(stage);
  let [count, isTouched] = [0, false];
  for (let row = 0; row < right.length; row++) {
    if (right[row] !== NONE && test(right[row])) {
      count++;
      isTouched ||= isChange(rightEdits[row]);
    }
    isTouched ||= isChange(leftEdits[row]) && test(left[row]);
  }
  return { count, isTouched };
}
