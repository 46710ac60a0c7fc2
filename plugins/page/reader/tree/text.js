// Runs of text as the page lays them out.
//
// While pieces are put together, a space or a newline is one that collapses. Those that the page keeps
// are control characters, which no text has by then.

/** @typedef {string | import('./node.js').Node} Piece */

export const BLOCK_EDGE = '\n';
export const LINE_BREAK = '\x01';
const KEPT_SPACE = '\x02';
const KEPT_TAB = '\x03';

/** How a node meets its neighbours. */
export const [IN_LINE, TIGHT_START, TIGHT_END] = [1, 2, 4];

/* eslint-disable no-control-regex */
const UNUSUAL = /[^ -~]| {2}/;
/** Control characters, invisible hints for breaking lines, and the glyphs of icon fonts. */
const UNREADABLE = /[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\u00ad\u200b\ufeff\ue000-\uf8ff\u{f0000}-\u{10ffff}]/gu;

/**
 * @param {string} data
 * @param {import('../dom/look.js').Look['spaces']} spaces
 */
export function laidOut(data, spaces) {
  if (spaces === 'collapse' && !UNUSUAL.test(data)) return data;
  const text = data.toWellFormed().replace(UNREADABLE, '').replaceAll('\xa0', KEPT_SPACE);
  if (spaces === 'collapse') return text.replace(/[ \t\n\r\f]+/g, ' ');
  const lines = text.replace(/\r\n?|\n/g, LINE_BREAK);
  return spaces === 'lines'
    ? lines.replace(/[ \t]+/g, ' ')
    : lines.replaceAll(' ', KEPT_SPACE).replaceAll('\t', KEPT_TAB);
}

/** @param {string} text */
export function asName(text) {
  return UNUSUAL.test(text) ? text.replace(/[\s\x01-\x03]+/g, ' ').trim() : text.trim();
}

/**
 * The text that a run of pieces shows, or nothing if that is blank.
 * @param {string} run
 */
function finished(run) {
  if (!UNUSUAL.test(run)) return run.trim();
  if (!/[^\s\x01-\x03]/.test(run)) return '';
  // A break at the end of a block adds no line, unless the block has nothing else.
  return run
    .replace(/ *\x01 */g, LINE_BREAK)
    .replace(/ *\n[ \n]*/g, '\n')
    .replace(/\x01\n/g, '\n')
    .replace(/ +/g, ' ')
    .replace(/^[ \n\x01]+|[ \n\x01]+$/g, '')
    .replace(/[\x01-\x03]/g, (kept) => (kept === LINE_BREAK ? '\n' : kept === KEPT_SPACE ? ' ' : '\t'));
}

/** @type {(char: string) => boolean} */
const breaksLine = (char) => char === BLOCK_EDGE || char === LINE_BREAK;

/**
 * How the text between two things ends the first, or with `fromEnd` starts the second.
 * @param {string} run
 * @param {boolean} fromEnd
 */
function gapOf(run, fromEnd) {
  const [gap] = run.match(fromEnd ? /[\s\x01-\x03]{0,40}$/ : /^[\s\x01-\x03]{0,40}/) ?? [''];
  return gap === '' ? 'tight' : [...gap].some(breaksLine) ? 'break' : 'space';
}
/* eslint-enable no-control-regex */

/**
 * Makes children of pieces: each run of text becomes one.
 * @param {Piece[]} pieces With no two texts in a row.
 * @returns {{children: Piece[], joins: number[] | null}} `joins` has the ways of each child, if any is in a line.
 */
export function childrenOf(pieces) {
  /** @type {Piece[]} */
  const children = [];
  /** @type {number[] | null} */
  let joins = null;
  /** @type {(index: number, way: number) => void} */
  const join = (index, way) => void ((joins ??= [])[index] |= IN_LINE | way);
  let gap = 'break';
  for (const piece of pieces) {
    const last = children.length - 1;
    if (typeof piece !== 'string') {
      if (gap !== 'break' && last >= 0) {
        join(last + 1, gap === 'tight' ? TIGHT_START : 0);
        if (typeof children[last] !== 'string') join(last, gap === 'tight' ? TIGHT_END : 0);
      }
      children.push(piece);
      gap = 'tight';
    } else if (piece === BLOCK_EDGE) {
      gap = 'break';
    } else {
      const text = finished(piece);
      const before = last < 0 ? 'break' : gapOf(piece, false);
      if (text && before !== 'break') join(last, before === 'tight' ? TIGHT_END : 0);
      if (text) children.push(text);
      gap = pieces.length === 1 ? 'break' : gapOf(piece.slice(-40), true);
    }
  }
  return { children, joins };
}

/**
 * @param {Piece[]} pieces
 * @param {Piece} piece
 */
export function append(pieces, piece) {
  const last = pieces.length - 1;
  if (typeof piece !== 'string' || last < 0 || typeof pieces[last] !== 'string') pieces.push(piece);
  else if (piece !== BLOCK_EDGE || pieces[last] !== BLOCK_EDGE) pieces[last] += piece;
}
