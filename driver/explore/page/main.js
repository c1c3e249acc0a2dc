// The controls at the top, and the tabs.

import { sourcePane } from "./code-panes.js";
import { data } from "./data.js";
import { diffPane } from "./diff-pane.js";
import { byId, counted } from "./elements.js";
import { showHelp } from "./keys.js";
import { census, figures } from "./listings.js";
import { isLineFound } from "./search.js";
import { TABS, address, chooseStage, state, update, watch } from "./state.js";

document.title = `${data.name} · nanoshade explore`;
byId("name").textContent = data.name;
Object.assign(byId("command"), { textContent: data.command, title: `${data.command}\nnanoshade ${data.version}` });

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
/**
 * Where the focus goes back to from the search.
 * @type {EventTarget | null}
 */
let beforeSearch = null;

/**
 * Goes to the next match, in another pass if this one has none.
 * @param {number} way
 */
function goToFind(way) {
  update({ tab: "diff" });
  if (diffPane.goToNext("find", way)) return;
  const count = data.stages.length;
  const others = data.stages.map((_, distance) => (state.stage + way * distance + count) % count);
  const stage = others.find((other) => !figures[other].isIdle && census(other, isLineFound).count > 0);
  if (stage === undefined) return;
  chooseStage(stage);
  diffPane.goToNext("find", way, way > 0 ? -1 : diffPane.rows.length);
}

searchBox.addEventListener("focus", (event) => (beforeSearch = event.relatedTarget));
searchBox.addEventListener("input", () => update({ query: searchBox.value }));
searchBox.addEventListener("keydown", (event) => {
  if (event.key === "Enter") goToFind(event.shiftKey ? -1 : 1);
  if (event.key !== "Escape") return;
  event.preventDefault();
  (beforeSearch instanceof HTMLElement ? beforeSearch : diffPane.view).focus();
});
watch(["query", "stage"], () => {
  if (searchBox.value !== state.query) searchBox.value = state.query;
  byId("finds").textContent = state.query.trim() ? `${counted(diffPane.stops.find.length, "match")} here` : "";
});

for (const tab of TABS) byId(`${tab}-tab`).addEventListener("click", () => update({ tab }));
watch(["tab"], () => {
  const hadFocus = byId("panels").contains(document.activeElement);
  for (const tab of TABS) {
    byId(`${tab}-tab`).ariaPressed = String(tab === state.tab);
    byId(tab === "diff" ? "diff-panel" : tab).hidden = tab !== state.tab;
  }
  if (hadFocus) (state.tab === "diff" ? diffPane.view : byId(state.tab)).focus();
});

for (const key of /** @type {const} */ (["whole", "idle", "code"])) {
  byId(`${key}-toggle`).addEventListener("click", () => update({ [key]: !state[key] }));
  watch([key], () => (byId(`${key}-toggle`).ariaPressed = String(state[key])));
}

byId("theme").addEventListener("change", (event) => {
  document.documentElement.style.colorScheme = /** @type {HTMLSelectElement} */ (event.target).value;
});
byId("help-button").addEventListener("click", showHelp);
byId("link").addEventListener("click", async () => {
  const isCopied = await navigator.clipboard?.writeText(address()).then(
    () => true,
    () => false,
  );
  byId("status").textContent = isCopied ? "The link to this view is copied." : `The link to this view: ${address()}`;
});

(data.fault && state.tab === "diff" ? diffPane : sourcePane).view.focus();
