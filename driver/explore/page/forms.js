// What the chosen pass may write, and for all else, which pass rules it out.

import { NONE, data, stageNames } from "./data.js";
import { add, addButton, addProse, byId, counted } from "./elements.js";
import { diffOf } from "./listings.js";
import { isFound } from "./search.js";
import { chooseStage, state, update, watch } from "./state.js";

const FORM_KINDS = { instruction: "Instructions", type: "Types", variable: "Variables" };

/** @param {number | null} rung @param {number} member @returns {boolean} */
function allows(rung, member) {
  return rung !== null && data.rungs[rung].allows[member] === 1;
}

/** @param {(member: number) => boolean} test @returns {number[]} */
function membersWhere(test) {
  return data.members.map((_, member) => member).filter(test);
}

/**
 * Why the rung of a stage lacks a member.
 * @param {number} member
 * @param {number} at
 * @returns {{ words: string, stage: number }}
 */
function reasonAgainst(member, at) {
  const last = data.stages.findLastIndex(
    ({ from, to }, stage) => stage <= at && (allows(from, member) || allows(to, member)),
  );
  if (last !== NONE && !allows(data.stages[last].to, member)) return { words: "Removed by", stage: last };
  const first = data.stages.findIndex(({ to }, stage) => stage > at && allows(to, member));
  if (last === NONE && first !== NONE) return { words: "Not until", stage: first };
  const { removedBy } = data.members[member];
  return {
    words: removedBy ? `Removed by \`${removedBy}\`, which this shader did not need` : "In no IR on the way",
    stage: NONE,
  };
}

/** @param {Element} parent @param {number[]} members @param {Map<string, number>} uses */
function addChips(parent, members, uses) {
  const chips = add(parent, "div", "chips");
  for (const { name, kind, summary, fields } of members.map((member) => data.members[member])) {
    const count = kind in FORM_KINDS ? uses.get(name) : undefined;
    const chip = count ? addButton(chips, "chip used", name, () => seekForm(name)) : add(chips, "span", "chip", name);
    if (count) add(chip, "small", "", String(count));
    chip.classList.toggle("find", isFound(name));
    chip.title = `${name}${fields.length ? ` { ${fields.join(", ")} }` : ""}, ${kind}\n${summary}`.trim();
  }
}

/** @param {string} name */
function seekForm(name) {
  update({ query: name, tab: "diff", row: NONE });
}

/** @param {Element} parent @param {string} title @param {number[]} members */
function addMeanings(parent, title, members) {
  if (members.length === 0) return;
  add(parent, "h3", "", title);
  const list = add(parent, "dl", title.toLowerCase());
  for (const { name, kind, summary } of members.map((member) => data.members[member])) {
    add(add(list, "dt"), "code", isFound(name) ? "find" : "", name);
    addProse(add(list, "dd"), summary || `A ${kind} of a form.`);
  }
}

/** @param {Element} parent @param {number} rung @param {number} stage */
function addExclusions(parent, rung, stage) {
  const lacked = membersWhere((member) => !allows(rung, member));
  const reasons = lacked.map((member) => ({ member, ...reasonAgainst(member, stage) }));
  const distance = (/** @type {number} */ other) =>
    other === NONE ? 2e6 : other > stage ? 1e6 + other : stage - other;
  reasons.sort((one, other) => distance(one.stage) - distance(other.stage));
  add(parent, "h3", "", "It may not write");
  const example = data.members[reasons.find(({ member }) => data.members[member].kind in FORM_KINDS)?.member ?? NONE];
  if (example) {
    const message = `the IR ${data.rungs[rung].name} has no form ${example.name}`;
    addProse(
      add(parent, "p"),
      `A rule that writes one of these forms does not compile: \`${message}\`. The checker looks for a pattern.`,
    );
  }
  const list = add(parent, "dl", "exclusions");
  for (const key of new Set(reasons.map(({ words, stage: other }) => words + other))) {
    const alike = reasons.filter(({ words, stage: other }) => words + other === key);
    const [{ words, stage: other }, term, details] = [alike[0], add(list, "dt"), add(list, "dd")];
    addProse(term, `${words} `);
    if (other !== NONE) addButton(term, "link", stageNames[other], () => chooseStage(other));
    addChips(
      details,
      alike.map(({ member }) => member),
      new Map(),
    );
    const to = data.stages[other]?.to ?? null;
    if (to !== null) addProse(add(details, "p"), `\`${data.rungs[to].name}\`: ${data.rungs[to].summary}`);
  }
}

watch(["stage", "tab", "query"], () => {
  const panel = byId("forms");
  if (state.tab !== "forms") return;
  if (panel.contains(document.activeElement)) panel.focus();
  panel.replaceChildren();
  const stage = data.stages.findLastIndex(({ to }, at) => at <= state.stage && to !== null);
  const { from, to: rung } = data.stages[stage];
  if (rung === null) return;
  if (stage === state.stage && from !== null) {
    addMeanings(
      panel,
      "Removes",
      membersWhere((member) => allows(from, member) && !allows(rung, member)),
    );
    addMeanings(
      panel,
      "Adds",
      membersWhere((member) => !allows(from, member) && allows(rung, member)),
    );
  }
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const id of diffOf(stage).right.filter((line) => line !== NONE)) {
    const form = data.lines.texts[data.lines.text[id]][1];
    uses.set(form, (uses.get(form) ?? 0) + 1);
  }
  const forms = membersWhere((member) => allows(rung, member) && data.members[member].kind in FORM_KINDS);
  forms.sort((one, other) => (uses.get(data.members[other].name) ?? 0) - (uses.get(data.members[one].name) ?? 0));
  add(panel, "h3", "", `${data.rungs[rung].name} has ${counted(forms.length, "form")}`);
  const list = add(panel, "dl", "allowed");
  for (const [kind, title] of Object.entries(FORM_KINDS)) {
    add(list, "dt", "", title);
    addChips(
      add(list, "dd"),
      forms.filter((member) => data.members[member].kind === kind),
      uses,
    );
  }
  addExclusions(panel, rung, stage);
  panel.querySelector(".find")?.scrollIntoView({ block: "nearest" });
});
