// Makes elements. Text only ever reaches the page through `textContent`, so nothing in a shader can become markup.

/** @param {string} id @returns {HTMLElement} */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Element} parent @param {string} tag @returns {HTMLElement} */
export function add(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  return Object.assign(element, className ? { className } : {}, { textContent: text });
}

/** @param {Element} parent @param {string} className @param {string} text @param {() => void} action */
export function addButton(parent, className, text, action) {
  const button = add(parent, "button", className, text);
  button.addEventListener("click", action);
  return button;
}

/**
 * Adds a doc comment, with what is in backticks as code.
 * @param {Element} parent
 * @param {string} text
 */
export function addProse(parent, text) {
  const pieces = text.replace(/\[(`[^`]*`|[\w ]+)\](\([^)]*\))|\[(`[^`]*`)\]/g, "$1$3").split("`");
  pieces.forEach((piece, position) => add(parent, position % 2 ? "code" : "span", "", piece));
}

const NUMBERS = new Intl.NumberFormat("en");

/** @param {number} number @returns {string} */
export function grouped(number) {
  return NUMBERS.format(number);
}

/** @param {number} count @param {string} noun @returns {string} */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : /(s|ch)$/.test(noun) ? "es" : "s"}`;
}

/** @param {number} number @returns {string} */
export function signed(number) {
  return number ? `${number > 0 ? "+" : "−"}${grouped(Math.abs(number))}` : "";
}

/** @param {number} microseconds @returns {string} */
export function duration(microseconds) {
  if (microseconds >= 1000) return `${(microseconds / 1000).toFixed(1)} ms`;
  return `${microseconds.toFixed(microseconds < 10 ? 1 : 0)} µs`;
}
