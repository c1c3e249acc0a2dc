// Text only ever reaches the page through `textContent`, so nothing in a shader can become markup.

/**
 * @typedef {{ name: string, lines: string[] }} SourceFile
 * @typedef {{ name: string, microseconds: number, ir: string, summary: string, removed: string[],
 *   added: string[], instructions: number, rewrites: string, differs: boolean,
 *   lines: [number, number, number][] }} Pass
 * @typedef {{ name: string, files: SourceFile[], texts: string[], passes: Pass[] }} Data
 * @typedef {{ text: string, origin: number, kind: string, number?: number }} Line
 */

const LINE_HEIGHT = 18;
/** The origin of a line that no source line stands for. */
const NOWHERE = -1;

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const showsIdle = /** @type {HTMLInputElement} */ (byId("idle"));
/** @type {Column[]} */
const columns = [];
let selected = NOWHERE;

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {HTMLElement} parent @param {string} tag @param {string} className @returns {HTMLElement} */
function add(parent, tag, className, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  return Object.assign(element, { className, textContent: text });
}

/** @param {number} count @param {string} noun @returns {string} */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} microseconds @returns {string} */
function time(microseconds) {
  return microseconds < 1000 ? `${microseconds} µs` : `${(microseconds / 1000).toFixed(1)} ms`;
}

/** A list of lines. Only those in view are elements, so its length costs nothing. */
class Column {
  /** @param {HTMLElement} parent @param {string} name @param {string} figures @param {Line[]} lines */
  constructor(parent, name, figures, lines) {
    this.lines = lines;
    this.cursor = 0;
    this.isIdle = false;
    this.id = `column${columns.push(this)}`;
    this.element = add(parent, "section", "column");
    const title = add(this.element, "div", "title");
    add(title, "h2", "", name);
    add(title, "div", "figures", figures);
    this.view = Object.assign(add(this.element, "div", "lines"), { role: "listbox", ariaLabel: name });
    this.view.tabIndex = columns.length === 1 ? 0 : -1;
    this.canvas = add(this.view, "div", "canvas");
    const widest = lines.reduce((most, line) => Math.max(most, line.text.length), 0);
    this.canvas.style.width = `${widest + 9}ch`;
    this.canvas.style.height = `${lines.length * LINE_HEIGHT}px`;
    this.canvas.style.lineHeight = `${LINE_HEIGHT}px`;
    this.view.addEventListener("scroll", () => this.draw());
    this.view.addEventListener("keydown", (event) => this.press(event));
    this.canvas.addEventListener("click", (event) => {
      this.moveTo(Math.floor((event.clientY - this.canvas.getBoundingClientRect().top) / LINE_HEIGHT));
    });
    new ResizeObserver(() => this.draw()).observe(this.view);
    /** @type {Map<number, HTMLElement>} */
    this.rows = new Map();
  }

  /** Rows that stay in view are kept, so that text selected in them stays selected. */
  draw() {
    const first = Math.floor(this.view.scrollTop / LINE_HEIGHT);
    const end = Math.min(this.lines.length, first + Math.ceil(this.view.clientHeight / LINE_HEIGHT) + 1);
    for (const [index, row] of this.rows) {
      if (index < first || index >= end) {
        row.remove();
        this.rows.delete(index);
      }
    }
    for (let index = first; index < end; index++) {
      const row = this.rows.get(index) ?? this.addRow(index);
      row.classList.toggle("marked", selected !== NOWHERE && this.lines[index].origin === selected);
      row.ariaSelected = String(index === this.cursor);
    }
    this.view.setAttribute("aria-activedescendant", `${this.id}-${this.cursor}`);
  }

  /** @param {number} index @returns {HTMLElement} */
  addRow(index) {
    const { text, kind, number } = this.lines[index];
    const row = add(this.canvas, "div", `line ${kind}`, text || " ");
    Object.assign(row, { id: `${this.id}-${index}`, role: "option" });
    row.style.top = `${index * LINE_HEIGHT}px`;
    if (number) row.dataset.number = String(number);
    if (this.rows.has(index - 1)) this.rows.get(index - 1)?.after(row);
    else this.canvas.prepend(row);
    this.rows.set(index, row);
    return row;
  }

  /** Goes to the first line that came from the selected one, at the same height in every column. */
  follow() {
    const first = selected === NOWHERE ? -1 : this.lines.findIndex((line) => line.origin === selected);
    if (first >= 0) {
      this.cursor = first;
      this.view.scrollTop = first * LINE_HEIGHT - this.view.clientHeight / 3;
    }
  }

  /** @param {number} index */
  moveTo(index) {
    this.cursor = Math.max(0, Math.min(index, this.lines.length - 1));
    const top = this.cursor * LINE_HEIGHT;
    this.view.scrollTop = Math.min(top, Math.max(this.view.scrollTop, top + LINE_HEIGHT - this.view.clientHeight));
    select(this.lines[this.cursor]?.origin ?? NOWHERE, this);
  }

  /** @param {1 | -1} way */
  moveToChange(way) {
    const isNew = (/** @type {number} */ index) => this.lines[index]?.kind === "new";
    for (let index = this.cursor + way; this.lines[index]; index += way) {
      if (isNew(index) && !isNew(index - 1)) return this.moveTo(index);
    }
  }

  /** @param {1 | -1} way */
  focusNeighbour(way) {
    const shown = columns.filter((column) => !column.element.hidden);
    shown[shown.indexOf(this) + way]?.focus();
  }

  focus() {
    this.element.hidden = false;
    this.element.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.view.focus({ preventScroll: true });
    for (const column of columns) column.view.tabIndex = column === this ? 0 : -1;
    this.follow();
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = Math.floor(this.view.clientHeight / LINE_HEIGHT) - 1;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowUp: () => this.moveTo(this.cursor - 1),
      ArrowDown: () => this.moveTo(this.cursor + 1),
      PageUp: () => this.moveTo(this.cursor - page),
      PageDown: () => this.moveTo(this.cursor + page),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(this.lines.length),
      ArrowLeft: () => (event.shiftKey ? this.view.scrollBy(-80, 0) : this.focusNeighbour(-1)),
      ArrowRight: () => (event.shiftKey ? this.view.scrollBy(80, 0) : this.focusNeighbour(1)),
      n: () => this.moveToChange(1),
      p: () => this.moveToChange(-1),
      Escape: () => select(NOWHERE, this),
    };
    const action = actions[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }
}

/** Marks what came from a source line. @param {number} origin @param {Column} chosenIn */
function select(origin, chosenIn) {
  const isOther = origin !== selected;
  selected = origin;
  const shown = columns.filter((column) => !column.element.hidden);
  for (const column of shown) if (isOther && column !== chosenIn) column.follow();
  for (const column of shown) column.draw();
  const line = origin === NOWHERE ? undefined : columns[0].lines.find((line) => line.origin === origin);
  const [first, last] = [shown[1], shown[shown.length - 1]].map(
    (column) => column.lines.filter((line) => line.origin === origin).length,
  );
  byId("status").textContent = line
    ? `Line ${line.number} gives ${counted(first, "line")} at first, and ${last} at the end.`
    : "Select a line to mark what came from it.";
}

function addSource() {
  let origin = 0;
  const lines = data.files.flatMap((file, index) => [
    ...(index > 0 ? [{ text: file.name, origin: NOWHERE, kind: "file" }] : []),
    ...file.lines.map((text, line) => ({ text, origin: origin++, kind: "", number: line + 1 })),
  ]);
  return new Column(byId("source"), "source", counted(origin, "line"), lines);
}

/** @param {Pass} pass @param {Pass | undefined} before @returns {Column} */
function addColumn(pass, before) {
  const lines = pass.lines.map(([text, origin, isNew]) => ({
    text: data.texts[text],
    origin,
    kind: !before ? "" : isNew ? "new" : "same",
  }));
  const column = new Column(byId("passes"), pass.name, `${pass.ir} · ${figuresOf(pass, before)}`, lines);
  return Object.assign(column, { isIdle: !pass.differs });
}

/** @param {Pass} pass @param {Pass | undefined} before @returns {string} */
function figuresOf(pass, before) {
  if (!pass.ir) return time(pass.microseconds);
  const growth = before ? pass.instructions - before.instructions : 0;
  const change = growth ? ` (${growth > 0 ? "+" : "−"}${Math.abs(growth).toLocaleString("en")})` : "";
  return `${counted(pass.instructions, "instruction")}${change} · ${time(pass.microseconds)}`;
}

/** @param {Pass} pass @param {Pass | undefined} before @param {Column | undefined} column */
function addRung(pass, before, column) {
  const item = add(byId("ladder"), "li", column?.isIdle ? "idle" : "");
  const step = add(item, column ? "button" : "div", "pass");
  step.addEventListener("click", () => column?.focus());
  add(step, "span", "name", pass.name);
  if (pass.removed.length) add(step, "span", "removed", `− ${pass.removed.join(" ")}`);
  if (pass.added.length) add(step, "span", "added", `+ ${pass.added.join(" ")}`);
  add(step, "span", "figures", figuresOf(pass, before));
  if (pass.rewrites) add(step, "span", "figures", `rewrote ${pass.rewrites}`);
  const slowest = Math.max(1, ...data.passes.map((other) => other.microseconds));
  add(step, "span", "bar").style.width = `${(100 * pass.microseconds) / slowest}%`;
  if (pass.ir !== before?.ir) add(item, "div", "rung", pass.ir || "SPIR-V").title = pass.summary;
}

function hideIdle() {
  for (const column of columns) column.element.hidden = column.isIdle && !showsIdle.checked;
  for (const column of columns.filter((column) => column.isIdle)) column.follow();
}

document.title = `${data.name} · nanoshade explore`;
byId("name").textContent = data.name;
const source = addSource();
data.passes.forEach((pass, index) => {
  const before = data.passes[index - 1];
  addRung(pass, before, pass.ir ? addColumn(pass, before) : undefined);
});
showsIdle.addEventListener("change", hideIdle);
byId("theme").addEventListener("change", (event) => {
  document.documentElement.style.colorScheme = /** @type {HTMLSelectElement} */ (event.target).value;
});
hideIdle();
select(NOWHERE, source);
source.focus();
