// What `check` or `prove` has against the last pass.

import { LAST_STAGE, NONE, data, placeName, stageNames, textOf } from "./data.js";
import { add, addButton, addProse, byId, counted } from "./elements.js";
import { diffOf } from "./listings.js";
import { update } from "./state.js";

/** @param {Element} parent @param {import("./data.js").Divergence} divergence */
function addDivergence(parent, { lines: [, id], values: [was, is], earlierRuns }) {
  const [line, row] = [data.lines.origin[id], diffOf(LAST_STAGE).right.indexOf(id)];
  addButton(parent, "link", textOf(id).trim(), () => update({ stage: LAST_STAGE, tab: "diff", line, row }));
  parent.append(" gives ");
  add(parent, "code", "", is);
  parent.append(", and gave ");
  add(parent, "code", "", was);
  const after = earlierRuns ? `, after ${counted(earlierRuns, "run")} alike` : "";
  parent.append(`${after}${line === NONE ? "" : ` (${placeName(line)})`}`);
}

if (data.fault) {
  const [{ reason, inputs, divergence }, list] = [data.fault, add(byId("fault"), "dl")];
  const addEntry = (/** @type {string} */ title) => {
    add(list, "dt", "", title);
    return add(list, "dd");
  };
  byId("fault").hidden = false;
  addProse(addEntry(`${stageNames[LAST_STAGE]} is at fault`), reason);
  if (divergence) addDivergence(addEntry("First value that differs"), divergence);
  if (inputs) add(addEntry("Inputs"), "pre", "", inputs.trimEnd());
}
