// The program before a pass beside the program after it. Long runs of unchanged lines are folded away.

import { NONE, data, placeName, textOf } from "./data.js";
import { add, addProse, byId, counted } from "./elements.js";
import { diffOf, figures, isChange, sourceIn } from "./listings.js";
import { Pane } from "./pane.js";
import { isLineFound } from "./search.js";
import { state, update, watch } from "./state.js";

/** @typedef {import("./pane.js").Cell} Cell */

/** How many unchanged rows are shown on each side of a change. */
const CONTEXT = 3;
const SHORTEST_FOLD = 4;
/** @type {Record<string, string | undefined>} */
const SIGNS = { removed: "−", added: "+", changed: "~", movedOut: "↕", movedIn: "↕" };
/** @type {Cell} */
const NO_LINE = { text: "", origin: NONE, kind: "absent" };

/** Whether each row of the stage is shown. One that has been stays so, or the view would jump about. */
let unfolded = new Uint8Array();
/**
 * The row of the stage that each row of the pane starts at, and then the end of the last.
 * @type {number[]}
 */
let starts = [0];

export const diffPane = new Pane(byId("diff"), "program", "ir", (row, cell, isPressed) => {
  const { cells } = diffPane.rows[row];
  if (cells.length > 0) {
    const origin = [cell, ...cells.toReversed()].find((one) => one && one !== NO_LINE)?.origin;
    update({ row: starts[row], line: origin ?? NONE });
  } else if (isPressed) {
    unfolded.fill(1, starts[row], starts[row + 1]);
    fillDiff(starts[row]);
  }
});

/** The front end has nothing before it, and the back end and a pass that failed have nothing after. */
function hasTwoSides() {
  const { from, instructions } = data.stages[state.stage];
  return from !== null && instructions !== null;
}

/** @param {number} row @returns {boolean} */
function isChangedRow(row) {
  const { leftEdits, rightEdits } = diffOf(state.stage);
  return hasTwoSides() && (isChange(leftEdits[row]) || isChange(rightEdits[row]));
}

/**
 * The rows of the stage with a line that passes a test.
 * @param {(id: number) => boolean} test
 * @returns {number[]}
 */
function rowsWith(test) {
  const { left, right } = diffOf(state.stage);
  const rows = [];
  for (let row = 0; row < right.length; row++) {
    if ((left[row] !== NONE && test(left[row])) || (right[row] !== NONE && test(right[row]))) rows.push(row);
  }
  return rows;
}

/** @param {number} id @param {import("./data.js").Edit} edit @param {number} opposite @returns {Cell} */
function cellOf(id, edit, opposite) {
  if (id === NONE) return NO_LINE;
  const [text, form] = data.lines.texts[data.lines.text[id]];
  const other = edit === "changed" || edit === "kept" ? textOf(opposite) : undefined;
  return { text, form, other, origin: data.lines.origin[id], kind: edit, label: SIGNS[edit] };
}

/**
 * Gives the pane its rows, with the cursor on a row of the stage.
 * @param {number} cursor
 */
function fillDiff(cursor) {
  const { left, right, leftEdits, rightEdits } = diffOf(state.stage);
  /** @type {import("./pane.js").Row[]} */
  const rows = [];
  const sides = hasTwoSides() ? 2 : 1;
  starts = [];
  for (let row = 0; row < right.length; row++) {
    starts.push(row);
    const next = unfolded.indexOf(1, row);
    const folded = (next === NONE ? right.length : next) - row;
    if (folded >= SHORTEST_FOLD) {
      rows.push({ cells: [], note: `⋯ ${counted(folded, "unchanged line")}` });
      row += folded - 1;
    } else if (sides === 2) {
      const cells = [cellOf(left[row], leftEdits[row], right[row]), cellOf(right[row], rightEdits[row], left[row])];
      rows.push({ cells, isChange: isChangedRow(row) });
    } else {
      rows.push({ cells: [cellOf(right[row], "same", NONE)] });
    }
  }
  starts.push(right.length);
  diffPane.setRows(rows, paneRow(cursor), { sides });
}

/** @param {number} row @returns {number} */
function paneRow(row) {
  return starts.findLastIndex((start) => start <= row);
}

/**
 * Unfolds some rows and those around them, and says whether any was folded.
 * @param {number[]} rows
 */
function unfold(rows, around = 0) {
  const wasFolded = rows.some((row) => !unfolded[row]);
  for (const row of rows) unfolded.fill(1, Math.max(0, row - around), row + around + 1);
  return wasFolded;
}

/** A line is related to the one at the cursor if one was made from the other, or both from the same. */
diffPane.isRelated = (/** @type {number} */ row, /** @type {number} */ side) => {
  const { left, right, leftEdits, rightEdits } = diffOf(state.stage);
  const at = starts[diffPane.cursor];
  if (state.row === NONE || !isChangedRow(at) || !isChange([leftEdits, rightEdits][side][starts[row]])) return false;
  const source = right[at] === NONE ? left[at] : sourceIn(state.stage, right[at]);
  return source !== NONE && source === (side === 0 ? left[starts[row]] : sourceIn(state.stage, right[starts[row]]));
};

/** Says what the row at the cursor is, or else what the selected line gave. */
function describeCursor() {
  const [status, { left, right, rightEdits }] = [byId("status"), diffOf(state.stage)];
  status.replaceChildren();
  if (state.row === NONE) {
    if (state.line === NONE) return addProse(status, "Select a line to mark what came from it in each pass.");
    const count = right.filter((id) => id !== NONE && data.lines.origin[id] === state.line).length;
    return add(
      status,
      "span",
      "",
      `After this pass, the program has ${counted(count, "line")} from ${placeName(state.line)}.`,
    );
  }
  const id = right[state.row] === NONE ? left[state.row] : right[state.row];
  const [form, origin] = [data.lines.texts[data.lines.text[id]][1], data.lines.origin[id]];
  const source = isChange(rightEdits[state.row]) ? sourceIn(state.stage, id) : NONE;
  if (origin !== NONE) add(status, "span", "", `From ${placeName(origin)}. `);
  if (source !== NONE && rightEdits[state.row] !== "movedIn") {
    status.append("Made from ");
    add(status, "code", "", textOf(source).trim());
    status.append(". ");
  }
  const member = data.members.find(({ name, kind }) => name === form && kind !== "case");
  if (member) addProse(status, `\`${member.name}\`: ${member.summary}`);
}

watch(["stage", "whole", "query", "line", "row"], (before) => {
  const rows = diffOf(state.stage).right.length;
  const isAnew = before.stage !== state.stage || before.whole !== state.whole || before.query !== state.query;
  const changes = isAnew ? Array.from({ length: rows }, (_, row) => row).filter(isChangedRow) : [];
  if (isAnew) {
    unfolded = new Uint8Array(rows).fill(Number(state.whole || !hasTwoSides() || figures[state.stage].isIdle));
    unfold(changes, CONTEXT);
  }
  const marks = state.line === NONE ? [] : rowsWith((id) => data.lines.origin[id] === state.line);
  const finds = isAnew && state.query ? rowsWith(isLineFound) : [];
  const own = state.row === NONE ? [] : [state.row];
  const hasGrown = unfold([...marks, ...finds, ...own], 1);
  const isSought = before.query !== state.query && finds.length > 0;
  const wanted = isSought ? finds : ([own, marks, finds, changes].find((some) => some.length) ?? []);
  const first = (wanted === marks ? marks.find(isChangedRow) : wanted[0]) ?? wanted[0];
  if (isAnew || hasGrown) fillDiff(first ?? (isAnew ? 0 : starts[diffPane.cursor]));
  if (isAnew && (first === undefined || wanted === changes)) diffPane.view.scrollTop = 0;
  if (first !== undefined) diffPane.show(paneRow(first), paneRow(wanted[wanted.length - 1]));
  diffPane.draw();
  describeCursor();
});
