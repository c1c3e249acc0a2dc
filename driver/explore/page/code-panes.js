// The panes at the two ends: the source, and the code that was emitted.

import { NONE, data, sourceLines } from "./data.js";
import { byId, counted } from "./elements.js";
import { diffOf, figures, isChange } from "./listings.js";
import { Pane } from "./pane.js";
import { state, update, watch } from "./state.js";

/** @typedef {import("./pane.js").Row} Row */

/**
 * A pane that selects the source line of its cursor, and that shows the line selected anywhere else.
 * @param {string} id
 * @param {string} name
 * @param {import("./paint.js").Language} language
 * @param {Row[]} rows
 */
function linkedPane(id, name, language, rows, gutter = 1) {
  const pane = new Pane(byId(id), name, language, (row) =>
    update({ line: rows[row].cells[0]?.origin ?? NONE, row: NONE }),
  );
  pane.setRows(rows, 0, { gutter });
  watch(["query"], () => pane.showAll("find"));
  watch(["line", "row"], () => pane.showAll("mark"));
  return pane;
}

/** @type {Row[]} */
const sourceRows = sourceLines.flatMap(({ text, number, file }, origin) => [
  ...(number === 1 && file > 0 ? [{ cells: [], note: data.files[file].name }] : []),
  { cells: [{ text: text.replaceAll("\t", "    "), origin, kind: "numbered", label: String(number) }] },
]);

export const sourcePane = linkedPane("source", "source", "source", sourceRows, String(sourceLines.length).length + 3);

/**
 * The source lines whose code the stage changed.
 * @type {Set<number>}
 */
const touched = new Set();
sourcePane.isRelated = (/** @type {number} */ row) => touched.has(sourceRows[row].cells[0].origin);
watch(["stage"], () => {
  const { left, right, leftEdits, rightEdits } = diffOf(state.stage);
  touched.clear();
  if (data.stages[state.stage].from !== null && !figures[state.stage].isIdle) {
    left.forEach((id, row) => isChange(leftEdits[row]) && touched.add(data.lines.origin[id]));
    right.forEach((id, row) => isChange(rightEdits[row]) && touched.add(data.lines.origin[id]));
  }
  sourcePane.draw();
});

const { lines: codeLines = [], origins: codeOrigins = [], target = "", bytes = 0 } = data.code ?? {};
// The comments are wide tables, which cannot be read once they are wrapped.
const codeRows = codeLines.map((text, line) => ({
  cells: [{ text, origin: codeOrigins[line], kind: "", isClipped: text.startsWith("//") }],
}));
byId("code-name").textContent = target;
byId("code-size").textContent = counted(bytes, "byte");
byId("code-toggle").hidden = data.code === null;
watch(["code"], () => {
  // The focus may not be hidden with the pane.
  if (!state.code && byId("code-column").contains(document.activeElement)) byId("code-toggle").focus();
  document.body.classList.toggle("without-code", !state.code);
});

export const codePane = linkedPane("code", "emitted code", "assembly", codeRows);

// It opens at the instructions, past the tables and declarations.
if (codePane.stops.mark.length + codePane.stops.find.length === 0) {
  const first = codeLines.findIndex((text, line) => codeOrigins[line] !== NONE && !text.includes("OpVariable"));
  codePane.show(first, codeRows.length - 1);
}
