// All stages in a table that sorts.

import { data, stageNames } from "./data.js";
import { add, addButton, byId, counted, duration, grouped, signed } from "./elements.js";
import { isListed } from "./ladder.js";
import { figures } from "./listings.js";
import { chooseStage, state, update, watch } from "./state.js";

/**
 * @typedef {{ key: string, title: string, value: (stage: number) => number | string, text?: (value: number) => string }} Column
 */

const medianOf = (/** @type {number} */ stage) => data.stages[stage].time?.median ?? 0;
const blankIfZero = (/** @type {number} */ value) => (value ? grouped(value) : "");

/** @type {Column[]} */
const COLUMNS = [
  { key: "order", title: "#", value: (stage) => stage, text: String },
  { key: "name", title: "Pass", value: (stage) => stageNames[stage] },
  { key: "time", title: "Time", value: medianOf, text: (time) => (time ? duration(time) : "") },
  { key: "size", title: "Instructions", value: (stage) => data.stages[stage].instructions ?? 0 },
  { key: "growth", title: "Growth", value: (stage) => figures[stage].growth, text: signed },
  {
    key: "lines",
    title: "Lines touched",
    value: (stage) => figures[stage].removed + figures[stage].added + figures[stage].changed + figures[stage].moved,
  },
];

const passTable = add(byId("table"), "table");
const totalTime = data.stages.reduce((sum, _, stage) => sum + medianOf(stage), 0);
const longestTime = Math.max(...data.stages.map((_, stage) => medianOf(stage)));
const caption = `Each time is the median of ${counted(data.runs, "run")}, beside the least and the most. They add up to ${duration(totalTime)}.`;
add(passTable, "caption", "", data.runs ? caption : "A compile that fails is not timed.");

const headingRow = add(add(passTable, "thead"), "tr");
const headings = COLUMNS.map(({ key, title }) => {
  // Figures start with the largest.
  const [first, second] = key === "order" || key === "name" ? [key, `-${key}`] : [`-${key}`, key];
  const heading = add(headingRow, "th", key);
  addButton(heading, "", title, () => update({ sort: state.sort === first ? second : first }));
  if (key === "time") add(headingRow, "th", "range", "Range");
  return heading;
});

const tableBody = add(passTable, "tbody");
const tableRows = data.stages.map(({ time }, stage) => {
  const row = add(tableBody, "tr");
  for (const { key, value, text = blankIfZero } of COLUMNS) {
    const [cell, own] = [add(row, "td", key), value(stage)];
    if (typeof own === "string") addButton(cell, "link", own, () => chooseStage(stage, { tab: "diff" }));
    else cell.textContent = text(own);
    if (key !== "time") continue;
    cell.style.setProperty("--share", `${(100 * medianOf(stage)) / (longestTime || 1)}%`);
    add(row, "td", "range", time ? `${duration(time.least)} – ${duration(time.most)}` : "");
  }
  return row;
});

watch(["sort"], () => {
  const way = state.sort.startsWith("-") ? -1 : 1;
  const column = COLUMNS.find(({ key }) => key === state.sort.replace("-", "")) ?? COLUMNS[0];
  headings.forEach((heading, at) => {
    heading.ariaSort = COLUMNS[at] === column ? (way > 0 ? "ascending" : "descending") : null;
  });
  const order = data.stages.map((_, stage) => ({ stage, value: column.value(stage) }));
  order.sort((one, other) => way * (Number(one.value > other.value) - Number(one.value < other.value)));
  tableBody.append(...order.map(({ stage }) => tableRows[stage]));
});

// A pass that changed nothing still took time, so it is dimmed and not left out.
watch(["stage", "idle"], () => {
  tableRows.forEach((row, stage) => {
    row.classList.toggle("chosen", stage === state.stage);
    row.classList.toggle("idle", !isListed(stage));
  });
});
