// Writes one line into an element, with its syntax, the words that differ from the other side, and the search's finds.

import { add } from "./elements.js";
import { findsIn } from "./search.js";
import { wrap } from "./wrap.js";

/** @typedef {"source" | "ir" | "assembly"} Language */

/** Each group's name is a class. @type {Record<Language, RegExp>} */
const SYNTAX = {
  source:
    /(?<dim>\/\/.*|\/\*.*?\*\/)|(?<word>^\s*#\s*\w+|\b(?:if|else|for|while|do|switch|case|default|break|continue|return|discard)\b)|(?<number>\b\d[\w.]*)/g,
  ir: /(?<number>"[^"]*"|(?<![\w#!])\d[\w.]*|\b(?:true|false)\b)|(?<value>[%&]\d+)|(?<name>[$@][\w.#]+)|(?<dim>(?<=\d): [^=%&{]*(?==|, [%&]|\) ))|(?<word>(?<=^ *|= |\} )[a-z_]\w*)/g,
  assembly: /(?<dim>\/\/.*|^;.*)|(?<value>%\d+|\b[a-z]{1,2}\d+\b(?!_))|(?<word>\bOp[A-Z]\w*|(?<=^ *)[a-z]\w*)/g,
};
/** A longer line is a table of data, and colouring it would take longer than a frame. */
const LONGEST_COLOURED = 2000;

/** Where the words of `text` are that `other` does not have in their place. @param {string} text @param {string} other */
function differingWords(text, other) {
  const [own, others] = [text, other].map((line) => Array.from(line.matchAll(/[%&$@!]?[\w.#]+|\S/g)));
  const shorter = Math.min(own.length, others.length);
  let [head, tail] = [0, 0];
  while (head < shorter && own[head][0] === others[head][0]) head++;
  while (head + tail < shorter && own.at(-1 - tail)?.[0] === others.at(-1 - tail)?.[0]) tail++;
  const words = own.slice(head, own.length - tail).map((word) => [word.index, word.index + word[0].length]);
  if (own.length === others.length) return words.filter((_, at) => own[head + at][0] !== others[head + at][0]);
  // A line that has nothing in common with the other needs no more emphasis than its colour.
  return words.length && head + tail ? [[words[0][0], words[words.length - 1][1]]] : [];
}

/**
 * @param {HTMLElement} element @param {string} text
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
    if (other !== undefined) for (const word of differingWords(text, other)) cover(word, "differs");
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
