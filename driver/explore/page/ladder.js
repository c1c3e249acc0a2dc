// The list of passes, and the heading of the one that is chosen.

import { LAST_STAGE, NONE, data, stageNames } from "./data.js";
import { add, addProse, byId, counted, duration, grouped, signed } from "./elements.js";
import { census, figures } from "./listings.js";
import { isFound, isLineFound } from "./search.js";
import { chooseStage, state, watch } from "./state.js";

const ladder = byId("ladder");

/** @param {number | null} rung @returns {string} */
export function rungName(rung) {
  return rung === null ? (data.code?.target ?? "") : data.rungs[rung].name;
}

/** @param {number} stage @returns {boolean} */
export function isListed(stage) {
  return state.idle || !figures[stage].isIdle || stage === state.stage || stage === LAST_STAGE;
}

/**
 * Goes to the next listed stage that is wanted, if there is one.
 * @param {number} way
 * @param {(stage: number) => boolean} isWanted
 */
export function stepStage(way, isWanted = () => true) {
  for (let stage = state.stage + way; data.stages[stage]; stage += way) {
    if (isListed(stage) && isWanted(stage)) return chooseStage(stage);
  }
}

/** @param {Element} parent @param {number} stage */
function addTally(parent, stage) {
  const { removed, added, changed, moved } = figures[stage];
  /** @type {[number, string, string][]} */
  const parts = [
    [removed, "−", "removed"],
    [added, "+", "added"],
    [changed, "~", "changed"],
    [moved, "↕", "moved"],
  ];
  for (const [count, sign, name] of parts) {
    if (count) add(parent, "span", `tally ${name}`, sign + grouped(count)).title = `${counted(count, "line")} ${name}`;
  }
}

const ladderItems = data.stages.map(({ to }, stage) => {
  const item = Object.assign(add(ladder, "div", figures[stage].isIdle ? "step idle" : "step"), { role: "option" });
  item.id = `stage-${stage}`;
  item.classList.toggle("blamed", data.fault !== null && stage === LAST_STAGE);
  const name = add(item, "span", "pass", stageNames[stage]);
  add(item, "span", "rung", to === null || to !== data.stages[stage].from ? rungName(to) : "");
  addTally(item, stage);
  item.addEventListener("click", () => chooseStage(stage, { tab: state.tab === "table" ? "diff" : state.tab }));
  return { item, name, badge: add(item, "span", "badge") };
});

ladder.addEventListener("keydown", (event) => {
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    ArrowUp: () => stepStage(-1),
    ArrowDown: () => stepStage(1),
    Home: () => chooseStage(0),
    End: () => chooseStage(LAST_STAGE),
  };
  if (actions[event.key]) event.preventDefault();
  actions[event.key]?.();
});

watch(["stage", "idle"], () => {
  ladderItems.forEach(({ item }, stage) => {
    Object.assign(item, { hidden: !isListed(stage), ariaSelected: String(stage === state.stage) });
  });
  ladder.setAttribute("aria-activedescendant", `stage-${state.stage}`);
  const { offsetTop, offsetHeight } = ladderItems[state.stage].item;
  const lowest = offsetTop + 2 * offsetHeight - ladder.clientHeight;
  ladder.scrollTop = Math.min(offsetTop - offsetHeight, Math.max(ladder.scrollTop, lowest));
});

// A badge says how many lines of the search, or else of the selected line, a pass leaves. It is filled if the pass
// changed one.
watch(["line", "query", "idle"], () => {
  const [isSought, { line }, { origin }] = [state.query.trim() !== "", state, data.lines];
  const test = isSought ? isLineFound : (/** @type {number} */ id) => origin[id] === line;
  let latest = { count: 0, isTouched: false };
  ladderItems.forEach(({ name, badge }, stage) => {
    const isCounted = (isSought || line !== NONE) && data.stages[stage].instructions !== null;
    latest = !isCounted
      ? { count: 0, isTouched: false }
      : figures[stage].isIdle
        ? { ...latest, isTouched: false }
        : census(stage, test);
    badge.textContent = latest.count || latest.isTouched ? grouped(latest.count) : "";
    badge.className = `badge ${isSought ? "of-finds" : "of-marks"}${latest.isTouched ? " touched" : ""}`;
    name.classList.toggle("find", isFound(stageNames[stage]));
  });
});

/** @param {import("./data.js").Stage} stage @param {boolean} isIdle @returns {string} */
function remarkOn({ to, from, isSkipped, instructions }, isIdle) {
  if (to === null) return "It emits this program. Select a line to see its code.";
  if (instructions === null) return "It wrote no program. This is what it was given.";
  if (isSkipped) return "It was skipped: the program has nothing that it removes.";
  if (isIdle) return "It changed nothing.";
  return to === from ? "It stays in its IR." : data.rungs[to].summary;
}

watch(["stage"], () => {
  const [stage, { growth, isIdle }] = [data.stages[state.stage], figures[state.stage]];
  const [numbers, remark, sides] = [byId("stage-figures"), byId("stage-remark"), byId("sides")];
  for (const element of [numbers, remark, sides]) element.replaceChildren();
  byId("stage-name").textContent = stageNames[state.stage];
  addTally(numbers, state.stage);
  if (stage.time)
    add(numbers, "span", "", duration(stage.time.median)).title = `The median of ${counted(data.runs, "run")}`;
  addProse(remark, remarkOn(stage, isIdle));
  remark.title = remark.textContent ?? "";
  const addSide = (
    /** @type {string} */ title,
    /** @type {number | null} */ rung,
    /** @type {number | null} */ size,
    change = 0,
  ) => {
    const side = add(sides, "div");
    add(side, "b", "", `${title} `);
    side.append(`${rungName(rung)} · ${counted(size ?? 0, "instruction")}${change ? ` (${signed(change)})` : ""}`);
  };
  const previous = data.stages[state.stage - 1];
  if (stage.from !== null || stage.to === null) addSide("Before", stage.from ?? previous.to, previous.instructions);
  if (stage.instructions !== null) addSide("After", stage.to, stage.instructions, growth);
});
