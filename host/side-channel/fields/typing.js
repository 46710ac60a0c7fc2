// Masks what a page logs of a password that is typed key by key: its beginnings, and each key.
'use strict';

/** A page may log a moment after the last key. */
const GRACE_MS = 2000;

const MOST_CHARACTERS = 200;

/** A shorter beginning is masked only where it stands alone. */
const SHORTEST_WITHIN_A_WORD = 4;

/** @type {Set<string>} */
const passwords = new Set();
/** @type {RegExp | undefined} */
let pattern;
let maskedUntil = 0;

/** @param {string} text */
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** @param {string} text */
const asWord = (text) => `(?<![\\p{L}\\p{N}])${literal(text)}(?![\\p{L}\\p{N}])`;

/**
 * Each key and each beginning, in the forms that a log may give them.
 * @param {string} password
 */
function pieces(password) {
  const keys = [...password].slice(0, MOST_CHARACTERS);
  const beginnings = keys.map((_, index) => keys.slice(0, index + 1).join(''));
  return [password, ...beginnings, ...keys]
    .filter((piece) => piece.trim())
    .flatMap((piece) => [piece, JSON.stringify(piece).slice(1, -1), encodeURIComponent(piece)]);
}

/**
 * Says what is about to be typed. With nothing, it says that the typing is over.
 * @param {string[]} typing
 */
function expect(typing) {
  if (Date.now() > maskedUntil) passwords.clear();
  if (typing.length === 0) {
    maskedUntil = Math.min(maskedUntil, Date.now() + GRACE_MS);
    return;
  }
  for (const earlier of passwords) if (typing.some((it) => it.startsWith(earlier))) passwords.delete(earlier);
  typing.forEach((password) => passwords.add(password));
  const longestFirst = [...new Set([...passwords].flatMap(pieces))].sort((a, b) => b.length - a.length);
  const sources = longestFirst.map((it) => (it.length < SHORTEST_WITHIN_A_WORD ? asWord(it) : literal(it)));
  pattern = sources.length ? new RegExp(sources.join('|'), 'gu') : undefined;
  maskedUntil = Infinity;
}

/** @param {string} text */
function mask(text) {
  return pattern && Date.now() <= maskedUntil ? text.replace(pattern, '[redacted]') : text;
}

module.exports = { expect, mask };
