// Which lines the search finds: those with its text in any case, and those whose form it names.

import { data } from "./data.js";
import { state, watch } from "./state.js";

/** @type {RegExp | undefined} */
let sought;
let soughtForm = "";
let foundTexts = new Uint8Array();

/** @param {string} text @returns {boolean} */
export function isFound(text, form = "") {
  return sought !== undefined && (text.search(sought) >= 0 || form.toLowerCase() === soughtForm);
}

/**
 * The same for a line of IR text, and quicker.
 * @param {number} id
 * @returns {boolean}
 */
export function isLineFound(id) {
  return foundTexts[data.lines.text[id]] === 1;
}

/**
 * Where in a text each find starts and ends.
 * @param {string} text
 * @returns {number[][]}
 */
export function findsIn(text) {
  return sought ? Array.from(text.matchAll(sought), (find) => [find.index, find.index + find[0].length]) : [];
}

watch(["query"], () => {
  const query = state.query.trim();
  // `%1` is a value, and not the start of `%12`.
  const end = /^[%&]\d+$/.test(query) ? "\\b" : "";
  sought = query ? new RegExp(query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&") + end, "gi") : undefined;
  soughtForm = query.toLowerCase();
  foundTexts = Uint8Array.from(sought ? data.lines.texts : [], ([text, form]) => Number(isFound(text, form)));
});
