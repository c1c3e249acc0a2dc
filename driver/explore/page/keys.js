// The keys that work wherever the focus is. None of them moves it, except to the search.

import { codePane, sourcePane } from "./code-panes.js";
import { NONE, data } from "./data.js";
import { diffPane } from "./diff-pane.js";
import { add, byId } from "./elements.js";
import { stepStage } from "./ladder.js";
import { state, update } from "./state.js";

/** @param {import("./pane.js").Stop} stop @param {number} way */
function goToStop(stop, way) {
  // The source has only one mark, and neither it nor the code has changes.
  const panes = { find: [sourcePane, codePane], mark: [codePane], change: [] }[stop];
  const own = panes.find((pane) => pane.view === document.activeElement);
  if (own) return own.goToNext(stop, way);
  update({ tab: "diff" });
  return diffPane.goToNext(stop, way);
}

function focusSearch() {
  /** @type {HTMLInputElement} */ (byId("search")).select();
}

/**
 * Keys, how the help names them, what they do, and the action for each, if no pane has it.
 * @type {[string[], string, string, ((key: number) => void)?][]}
 */
const KEYS = [
  [
    ["ArrowLeft", "ArrowRight"],
    "← →",
    "the previous or the next pass, staying with the same instruction",
    (key) => stepStage(key ? 1 : -1),
  ],
  [[], "↑ ↓", "a line, or in the list a pass; also Page Up, Page Down, Home and End"],
  [["n", "p"], "n p", "the next or the previous change", (key) => goToStop("change", key ? -1 : 1)],
  [["m", "M"], "m M", "the next or the previous marked line", (key) => goToStop("mark", key ? -1 : 1)],
  [["/"], "/", "search for a name or a form; there, Enter is the next match and Shift+Enter the previous", focusSearch],
  [["s", "S"], "s S", "the next or the previous match in this pane", (key) => goToStop("find", key ? -1 : 1)],
  [
    ["d", "f", "t"],
    "d f t",
    "the diff, the forms or the table",
    (key) => update({ tab: ["diff", "forms", "table"][key] }),
  ],
  [["u"], "u", "show or fold unchanged lines; Enter opens one fold", () => update({ whole: !state.whole })],
  [["i"], "i", "list or leave out the passes that changed nothing", () => update({ idle: !state.idle })],
  [["c"], "c", "show or hide the emitted code", () => update({ code: !state.code && data.code !== null })],
  [
    ["Escape"],
    "Esc",
    "clear the search, or else the selection",
    () => update(state.query ? { query: "" } : { line: NONE, row: NONE }),
  ],
  [[], "Tab", "the next pane or control"],
  [["?"], "?", "this help", showHelp],
];

export function showHelp() {
  /** @type {HTMLDialogElement} */ (byId("help")).showModal();
}

for (const [, names, effect] of KEYS) {
  const term = add(byId("keys"), "dt");
  for (const name of names.split(" ")) add(term, "kbd", "", name);
  add(byId("keys"), "dd", "", effect);
}

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.closest("input, select, dialog");
  if (isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const [keys, , , action] = KEYS.find(([own]) => own.includes(event.key)) ?? [];
  if (!keys || !action) return;
  event.preventDefault();
  action(keys.indexOf(event.key));
});
