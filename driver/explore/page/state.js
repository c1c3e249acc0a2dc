// What is being looked at. All of it is in the address, so a link opens the same view.

import { LAST_STAGE, NONE, data, sourceLines, stageNames } from "./data.js";
import { diffOf, followRow } from "./listings.js";

/**
 * @typedef {object} State
 * @property {number} stage
 * @property {number} line The selected source line.
 * @property {number} row The row of the stage that the cursor has been put on.
 * @property {string} tab
 * @property {string} query
 * @property {string} sort The table's column, after a `-` if the largest comes first.
 * @property {boolean} whole Whether unchanged lines are shown.
 * @property {boolean} idle Whether passes that changed nothing are listed.
 * @property {boolean} code Whether the emitted code is shown.
 */

export const TABS = ["diff", "forms", "table"];

const faultyLine = data.fault?.divergence?.lines[1];

/** @type {State} */
const START = {
  stage: data.fault ? LAST_STAGE : 0,
  line: faultyLine === undefined ? (data.fault?.origin ?? NONE) : data.lines.origin[faultyLine],
  row: faultyLine === undefined ? NONE : diffOf(LAST_STAGE).right.indexOf(faultyLine),
  tab: "diff",
  query: "",
  sort: "order",
  whole: false,
  idle: false,
  code: data.code !== null,
};

export const state = fromAddress();

/** @type {{ keys: (keyof State)[], react: (before: State) => void }[]} */
const watchers = [];
/** @type {ReturnType<typeof setTimeout> | undefined} */
let addressTimer;

/**
 * Calls `react` now, and whenever one of `keys` has changed.
 * @param {(keyof State)[]} keys
 * @param {(before: State) => void} react
 */
export function watch(keys, react) {
  watchers.push({ keys, react });
  react({ ...state, stage: NONE });
}

/** @param {Partial<State>} changes */
export function update(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  for (const { keys, react } of watchers) if (keys.some((key) => before[key] !== state[key])) react(before);
  // Browsers refuse an address that changes as fast as a held key repeats.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", address()), 100);
}

/**
 * Goes to a stage. The cursor stays with its instruction.
 * @param {number} stage
 * @param {Partial<State>} more
 */
export function chooseStage(stage, more = {}) {
  const row = followRow(state.row, state.stage, stage);
  update({ stage, row, code: state.code || (stage === LAST_STAGE && START.code), ...more });
}

/** @returns {string} */
export function address() {
  const { stage, line, row, ...others } = state;
  const fields = new URLSearchParams({ pass: stageNames[stage] });
  if (line !== NONE) fields.set("line", String(line + 1));
  if (row !== NONE) fields.set("row", String(row + 1));
  for (const [key, value] of Object.entries(others)) {
    if (value !== START[/** @type {keyof State} */ (key)]) fields.set(key, String(value));
  }
  return `${location.href.split("#")[0]}#${fields}`;
}

/**
 * What the page has no such thing for is left out.
 * @returns {State}
 */
function fromAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const named = stageNames.indexOf(fields.get("pass") ?? "");
  const stage = named === NONE ? START.stage : named;
  const position = (/** @type {"line" | "row"} */ key, /** @type {number} */ count) => {
    const number = Number(fields.get(key));
    if (Number.isInteger(number) && number >= 1 && number <= count) return number - 1;
    return named === NONE ? START[key] : NONE;
  };
  return {
    stage,
    line: position("line", sourceLines.length),
    row: position("row", diffOf(stage).right.length),
    tab: TABS.find((tab) => tab === fields.get("tab")) ?? START.tab,
    query: fields.get("query") ?? START.query,
    sort: fields.get("sort") ?? START.sort,
    whole: fields.get("whole") === "true",
    idle: fields.get("idle") === "true",
    code: START.code && fields.get("code") !== "false",
  };
}

addEventListener("hashchange", () => update(fromAddress()));
