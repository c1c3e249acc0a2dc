// A list of rows with a cursor. Only the rows in view are elements, so its length costs nothing.

import { NONE } from "./data.js";
import { add, addButton, counted } from "./elements.js";
import { paint } from "./paint.js";
import { isFound } from "./search.js";
import { state, watch } from "./state.js";
import { wrappedHeight } from "./wrap.js";

/**
 * @typedef {object} Cell
 * @property {string} text
 * @property {number} origin
 * @property {string} kind Its class.
 * @property {string} [label] What stands in its gutter.
 * @property {string} [form]
 * @property {boolean} [isClipped] Whether it is cut off where it does not fit, and not wrapped.
 * @property {string} [other] The same line on the other side, if that differs.
 *
 * @typedef {object} Row
 * @property {Cell[]} cells One for each side.
 * @property {boolean} [isChange]
 * @property {string} [note] What it says in place of cells.
 *
 * @typedef {"mark" | "find" | "change"} Stop What a key can go to.
 */

const LINE_HEIGHT = 16;
/** How many steps the ruler beside the rows has. */
const RULER_STEPS = 200;
/** @type {Record<Stop, [noun: string, keys: string[]]>} */
const CUES = { mark: ["marked line", ["M", "m"]], find: ["match", ["S", "s"]], change: ["change", ["p", "n"]] };

/**
 * How many of some rising numbers are below `limit`.
 * @param {ArrayLike<number>} numbers
 * @param {number} limit
 */
function countBelow(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Cell} cell @returns {boolean} */
function isMarked(cell) {
  return state.line !== NONE && cell.origin === state.line;
}

export class Pane {
  /** @type {Row[]} */
  rows = [];
  cursor = 0;
  /**
   * The rows of each stop, in order.
   * @type {Record<Stop, number[]>}
   */
  stops = { mark: [], find: [], change: [] };
  /**
   * Whether a cell has to do with what is chosen.
   * @type {(row: number, side: number) => boolean}
   */
  isRelated = () => false;
  /** Where each row starts, and where the last ends. */
  #tops = new Int32Array(1);
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  /** How many letters fit in a cell. There are none while the pane is hidden. */
  #columns = 0;
  #gutter = 2;
  #sides = 1;

  /**
   * @param {HTMLElement} host
   * @param {string} name
   * @param {import("./paint.js").Language} language
   * @param {(row: number, cell: Cell | undefined, isPressed: boolean) => void} onChoose The user has moved the cursor.
   */
  constructor(host, name, language, onChoose) {
    this.language = language;
    this.onChoose = onChoose;
    this.id = host.id;
    this.view = Object.assign(add(host, "div", "rows"), { role: "listbox", ariaLabel: name, tabIndex: 0 });
    this.canvas = add(this.view, "div", "canvas");
    this.letters = Object.assign(add(this.view, "span", "letters", "0".repeat(10)), { ariaHidden: "true" });
    this.ruler = add(host, "div", "ruler");
    this.cues = ["above", "below"].map((where, side) => {
      const cue = addButton(host, `cue ${where}`, "", () => this.#goOutOfView(side));
      cue.addEventListener("mousedown", (event) => event.preventDefault());
      return Object.assign(cue, { tabIndex: -1, hidden: true });
    });
    this.view.addEventListener("scroll", () => this.draw(), { passive: true });
    this.view.addEventListener("keydown", (event) => this.#press(event));
    this.canvas.addEventListener("click", (event) => this.#click(event));
    new ResizeObserver(() => this.#resize()).observe(this.view);
    watch(["line", "query"], (before) => {
      if (before.query !== state.query) this.#clear();
      this.#survey();
    });
  }

  /**
   * The cursor stays at the same height.
   * @param {Row[]} rows
   * @param {number} cursor
   */
  setRows(rows, cursor, { gutter = 2, sides = 1 } = {}) {
    const height = this.#tops[this.cursor] - this.view.scrollTop;
    [this.rows, this.cursor, this.#gutter, this.#sides] = [rows, Math.max(0, cursor), gutter, sides];
    this.canvas.style.setProperty("--gutter", `${gutter}ch`);
    this.#layOut();
    this.view.scrollTop = this.#tops[this.cursor] - height;
    this.draw();
  }

  /**
   * Puts the cursor on a row and that in view, with as many as fit of those up to `last`.
   * @param {number} row
   */
  show(row, last = row) {
    if (row === NONE || row >= this.rows.length) return this.draw();
    this.cursor = row;
    const [top, bottom, { scrollTop, clientHeight }] = [this.#tops[row], this.#tops[last + 1], this.view];
    const margin = Math.max(2 * LINE_HEIGHT, (clientHeight - (bottom - top)) / 2);
    const isInView =
      top >= scrollTop &&
      (bottom <= scrollTop + clientHeight || (bottom - top > clientHeight && top < scrollTop + clientHeight / 3));
    if (!isInView) this.view.scrollTop = top - margin;
    this.draw();
  }

  /**
   * Shows the rows of a stop, unless the cursor is on one already.
   * @param {Stop} stop
   */
  showAll(stop) {
    const rows = this.stops[stop];
    if (rows.includes(this.cursor)) this.show(this.cursor);
    else this.show(rows[0] ?? NONE, rows.at(-1));
  }

  /**
   * Goes round to the next or the previous stop, and says whether there is one.
   * @param {Stop} stop
   * @param {number} way
   */
  goToNext(stop, way, from = this.cursor) {
    const rows = this.stops[stop];
    const row = rows.at((way > 0 ? countBelow(rows, from + 1) : countBelow(rows, from) - 1) % rows.length);
    if (row === undefined) return false;
    this.show(row);
    this.onChoose(row, this.rows[row].cells.findLast(isMarked), false);
    return true;
  }

  /** Rows that stay in view are kept, so that text selected in them stays selected. */
  draw() {
    if (this.#columns === 0) return;
    const [first, end] = this.#inView();
    for (const [row, element] of this.#drawn) {
      if (row >= first && row < end) continue;
      element.remove();
      this.#drawn.delete(row);
    }
    for (let row = first; row < end; row++) {
      const element = this.#drawn.get(row) ?? this.#addRow(row);
      element.ariaSelected = String(row === this.cursor);
      this.rows[row].cells.forEach((cell, side) => {
        element.children[side].classList.toggle("marked", isMarked(cell));
        element.children[side].classList.toggle("related", this.isRelated(row, side));
      });
    }
    this.view.setAttribute("aria-activedescendant", `${this.id}-${this.cursor}`);
    this.cues.forEach((cue, side) => {
      const [stop, count] = this.#outOfView(side, side ? end : first) ?? ["change", 0];
      const text = `${"↑↓"[side]} ${counted(count, CUES[stop][0])} · ${CUES[stop][1][side]}`;
      if (cue.textContent !== text) cue.textContent = text;
      cue.hidden = count === 0;
    });
  }

  /**
   * The most wanted stop that lies above (0) or below (1) an edge of the view, and how often.
   * @param {number} side
   * @param {number} edge
   * @returns {[Stop, number] | undefined}
   */
  #outOfView(side, edge) {
    for (const stop of /** @type {const} */ (["find", "mark", "change"])) {
      const above = countBelow(this.stops[stop], edge);
      const count = side ? this.stops[stop].length - above : above;
      if (count) return [stop, count];
    }
    return undefined;
  }

  /** @param {number} side */
  #goOutOfView(side) {
    const edge = this.#inView()[side];
    this.goToNext(this.#outOfView(side, edge)?.[0] ?? "change", side ? 1 : -1, edge - side);
  }

  #inView() {
    const { scrollTop, clientHeight } = this.view;
    const end = Math.min(this.rows.length, countBelow(this.#tops, scrollTop + clientHeight));
    return [Math.max(0, countBelow(this.#tops, scrollTop + 1) - 1), end];
  }

  /** @param {number} row @returns {HTMLElement} */
  #addRow(row) {
    const { cells, note } = this.rows[row];
    const element = add(this.canvas, "div", note ? "row note" : "row", note);
    Object.assign(element, { id: `${this.id}-${row}`, role: "option" });
    element.style.top = `${this.#tops[row]}px`;
    element.style.height = `${this.#tops[row + 1] - this.#tops[row]}px`;
    for (const { text, kind, label, form, other, isClipped } of cells) {
      const cell = add(element, "div", `cell ${kind}${isFound(text, form) ? " found" : ""}`);
      cell.dataset.label = label ?? "";
      if (isClipped) cell.title = text;
      paint(cell, text, { language: this.language, columns: isClipped ? Infinity : this.#columns, other });
    }
    const above = this.#drawn.get(row - 1);
    if (above) above.after(element);
    else this.canvas.prepend(element);
    this.#drawn.set(row, element);
    return element;
  }

  #clear() {
    this.#drawn.clear();
    this.canvas.replaceChildren();
  }

  #fittingColumns() {
    const letter = this.letters.getBoundingClientRect().width / 10;
    return letter ? Math.max(12, Math.floor(this.canvas.clientWidth / this.#sides / letter - this.#gutter - 0.5)) : 0;
  }

  #layOut() {
    this.#columns = this.#fittingColumns();
    this.#tops = new Int32Array(this.rows.length + 1);
    this.rows.forEach(({ cells }, row) => {
      let lines = 1;
      for (const { text, isClipped } of cells) {
        if (this.#columns && !isClipped) lines = Math.max(lines, wrappedHeight(text, this.#columns));
      }
      this.#tops[row + 1] = this.#tops[row] + lines * LINE_HEIGHT;
    });
    this.canvas.style.height = `${this.#tops[this.rows.length]}px`;
    this.#clear();
    this.#survey();
  }

  #resize() {
    const [wasHidden, [first]] = [this.#columns === 0, this.#inView()];
    if (this.#fittingColumns() !== this.#columns) {
      this.#layOut();
      this.view.scrollTop = this.#tops[first];
    }
    this.show(wasHidden ? this.cursor : NONE);
  }

  /** Finds the stops, and puts them on the ruler. */
  #survey() {
    this.stops = { mark: [], find: [], change: [] };
    const [steps, scale] = [new Map(), RULER_STEPS / Math.max(this.#tops[this.rows.length], this.view.clientHeight)];
    this.rows.forEach(({ cells, isChange }, row) => {
      const isFind = state.query !== "" && cells.some(({ text, form }) => isFound(text, form));
      const isMark = cells.some(isMarked);
      if (isFind) this.stops.find.push(row);
      if (isMark) this.stops.mark.push(row);
      if (isChange && !this.rows[row - 1]?.isChange) this.stops.change.push(row);
      if (!(isFind || isMark || isChange)) return;
      const step = Math.floor(this.#tops[row] * scale);
      if (isFind || isMark || !steps.has(step)) steps.set(step, isFind ? "find" : isMark ? "mark" : "change");
    });
    this.ruler.replaceChildren();
    for (const [step, stop] of steps) add(this.ruler, "div", `at-${stop}`).style.top = `${(100 * step) / RULER_STEPS}%`;
    this.draw();
  }

  /** @param {MouseEvent} event */
  #click({ clientX, clientY }) {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    this.#moveTo(
      countBelow(this.#tops, clientY - top + 1) - 1,
      true,
      Math.floor(((clientX - left) / width) * this.#sides),
    );
  }

  /** @param {number} row @param {boolean} isPressed */
  #moveTo(row, isPressed, side = NONE) {
    if (this.rows.length === 0) return;
    this.cursor = Math.max(0, Math.min(row, this.rows.length - 1));
    const lowest = this.#tops[this.cursor + 1] - this.view.clientHeight;
    if (side === NONE) this.view.scrollTop = Math.min(this.#tops[this.cursor], Math.max(this.view.scrollTop, lowest));
    this.onChoose(this.cursor, this.rows[this.cursor].cells[side], isPressed);
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const paged = (/** @type {number} */ way) =>
      countBelow(this.#tops, this.#tops[this.cursor] + way * (this.view.clientHeight - 2 * LINE_HEIGHT));
    /** @type {Record<string, number | undefined>} */
    const targets = {
      ArrowUp: this.cursor - 1,
      ArrowDown: this.cursor + 1,
      PageUp: Math.min(paged(-1), this.cursor - 1),
      PageDown: paged(1),
      Home: 0,
      End: this.rows.length,
      Enter: this.cursor,
    };
    const row = targets[event.key];
    if (row === undefined || event.altKey) return;
    event.preventDefault();
    this.#moveTo(row, event.key === "Enter");
  }
}
