// Writes one line into an element, with its syntax, the words that differ from the other side, and the search's finds.

import { add } from "./elements.js";
import { findsIn } from "./search.js";
import { wrap } from "./wrap.js";

/** @typedef {"source" | "ir" | "assembly"} Language */

/**
 * Each group's name is a class.
 * @type {Record<Language, RegExp>}
 */
const SYNTAX = {
  source:
    /(?<dim>\/\/.*|\/\*.*?\*\/)|(?<word>^\s*#\s*\w+|\b(?:if|else|for|while|do|switch|case|default|break|continue|return|discard)\b)|(?<number>\b\d[\w.]*)/g,
  ir: /(?<number>"[^"]*"|(?<![\w#!])\d[\w.]*|\b(?:true|false)\b)|(?<value>[%&]\d+)|(?<name>[$@][\w.#]+)|(?<dim>(?<=\d): .*?(?= = |, [%&]|\) [{e-]))|(?<word>(?<=^ *|= |\} )[a-z_]\w*)/g,
  assembly: /(?<dim>\/\/.*|^;.*)|(?<value>%\d+|\b[a-z]{1,2}\d+\b(?!_))|(?<word>\bOp[A-Z]\w*|(?<=^ *)[a-z]\w*)/g,
};
/** A longer line is a table of data, and colouring it would take longer than a frame. */
const LONGEST_COLOURED = 1000;

/**
 * Where the words of `text` are that are not in its longest common subsequence with `other`.
 * @param {string} text
 * @param {string} other
 */
function differingWords(text, other) {
  const [own, others] = [text, other].map((line) => Array.from(line.matchAll(/[%&$@!]?[\w.#]+|\S/g)));
  // How many words the two have in common from each pair of positions on.
  const common = Array.from({ length: own.length + 1 }, () => new Uint16Array(others.length + 1));
  for (let at = own.length - 1; at >= 0; at--) {
    for (let to = others.length - 1; to >= 0; to--) {
      const skipping = Math.max(common[at + 1][to], common[at][to + 1]);
      common[at][to] = own[at][0] === others[to][0] ? common[at + 1][to + 1] + 1 : skipping;
    }
  }
  // A line that has nothing in common with the other needs no more emphasis than its colour.
  if (common[0][0] === 0) return [];
  /** @type {number[][]} */
  const runs = [];
  for (let [at, to, isInRun] = [0, 0, false]; at < own.length;) {
    const [{ 0: word, index }, opposite] = [own[at], others[to]?.[0]];
    if (word === opposite) [at, to, isInRun] = [at + 1, to + 1, false];
    else if (opposite !== undefined && common[at][to + 1] > common[at + 1][to]) to++;
    else {
      runs.push([(isInRun ? runs.pop()?.[0] : undefined) ?? index, index + word.length]);
      [at, isInRun] = [at + 1, true];
    }
  }
  return runs;
}

/**
 * @param {HTMLElement} element
 * @param {string} text
 * @param {{ language: Language, columns: number, other?: string }} how `other` is the same line on the other side.
 */
export function paint(element, text, { language, columns, other }) {
  /** @type {string[]} */
  const classes = Array(text.length).fill("");
  const cover = (/** @type {number[]} */ [start, end], /** @type {string} */ name) => {
    for (let at = start; at < end; at++) classes[at] += ` ${name}`;
  };
  if (text.length <= LONGEST_COLOURED) {
    for (const token of text.matchAll(SYNTAX[language])) {
      const [name] = Object.entries(token.groups ?? {}).find(([, part]) => part !== undefined) ?? [""];
      cover([token.index, token.index + token[0].length], name);
    }
    if (other && other.length <= LONGEST_COLOURED) for (const run of differingWords(text, other)) cover(run, "differs");
  }
  for (const find of findsIn(text)) cover(find, "find");
  for (const { start, end, indent } of wrap(text, columns)) {
    const piece = add(element, "div");
    if (indent) piece.style.paddingLeft = `${indent}ch`;
    for (let [from, to] = [start, start + 1]; from < end; to++) {
      if (to < end && classes[to] === classes[from]) continue;
      if (classes[from]) add(piece, "span", classes[from].trim(), text.slice(from, to));
      else piece.append(text.slice(from, to));
      from = to;
    }
  }
}
