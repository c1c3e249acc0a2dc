// Breaks lines to fit a column. The font has one width, so a row's height is known before it is drawn.

const WIDE_LETTER = /[\u1100-\u115f\u2e80-\uffff]/;

/** @typedef {{ start: number, end: number, indent: number }} Piece A part of a line, and the columns before it. */

/** @param {string} text @param {number} columns @returns {Piece[]} */
export function wrap(text, columns) {
  const width = WIDE_LETTER.test(text) ? Math.floor(columns / 2) : columns;
  if (text.length <= width) return [{ start: 0, end: text.length, indent: 0 }];
  // Deep nesting must leave room for what is nested.
  const spaces = text.length - text.trimStart().length;
  const margin = Math.min(spaces, width >> 1);
  const pieces = [];
  for (let [start, indent] = [spaces, margin]; start < text.length || pieces.length === 0; indent = margin + 2) {
    const room = Math.max(2, width - indent);
    let end = Math.min(text.length, start + room);
    if (end < text.length) {
      const space = text.slice(start, end).lastIndexOf(" ");
      if (space > room / 3) end = start + space + 1;
      else if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    }
    pieces.push({ start, end, indent });
    start = end;
  }
  return pieces;
}

/** @param {string} text @param {number} columns @returns {number} */
export function wrappedHeight(text, columns) {
  return text.length <= columns >> 1 ? 1 : wrap(text, columns).length;
}
