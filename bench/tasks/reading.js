// How the scripted agent reads a reply. The same rules serve every tool's text.

const REF = /[[ ]ref=(\w+)[\],]/;

/**
 * In pwproxy's diffs a line that is gone starts with `-`. In the other tools' snapshots every
 * line does, as a bullet, so the agent passes their replies through `withoutBullets`.
 */
const GONE = /^\s*-/;

/** @param {string} text */
export function withoutBullets(text) {
  return text.replace(/^( *)- /gm, '$1');
}

/** @param {string} line */
const refIn = (line) => REF.exec(line)?.[1];

/** @param {string} line */
const depthOf = (line) => line.search(/[^\s+]/);

/** @param {string} text */
const presentLines = (text) => text.split('\n').filter((line) => !GONE.test(line));

/**
 * The ref on the first line that matches.
 * @param {RegExp} pattern
 * @returns {(text: string) => string | undefined}
 */
export function ref(pattern) {
  return (text) =>
    presentLines(text)
      .filter((line) => pattern.test(line))
      .map(refIn)
      .find(Boolean);
}

/**
 * The ref on the first line that matches after the first landmark.
 * @param {RegExp} landmark
 * @param {RegExp} pattern
 * @returns {(text: string) => string | undefined}
 */
export function refAfter(landmark, pattern) {
  return (text) => {
    const lines = presentLines(text);
    const at = lines.findIndex((line) => landmark.test(line));
    return at < 0 ? undefined : ref(pattern)(lines.slice(at + 1).join('\n'));
  };
}

/**
 * The ref on the first line that matches among the descendants of the first parent.
 * @param {RegExp} parent
 * @param {RegExp} pattern
 * @returns {(text: string) => string | undefined}
 */
export function refUnder(parent, pattern) {
  return (text) => {
    const lines = presentLines(text);
    const at = lines.findIndex((line) => parent.test(line));
    if (at < 0) return undefined;
    const end = lines.findIndex((line, index) => index > at && depthOf(line) <= depthOf(lines[at]));
    return ref(pattern)(lines.slice(at + 1, end < 0 ? undefined : end).join('\n'));
  };
}

/**
 * The first match, or its first group.
 * @param {RegExp} pattern
 * @returns {(text: string) => string | undefined}
 */
export function phrase(pattern) {
  return (text) => {
    const match = pattern.exec(presentLines(text).join('\n'));
    return match?.[1] ?? match?.[0];
  };
}

/**
 * All of them, or nothing.
 * @param {((text: string) => string | undefined)[]} readers
 * @returns {(text: string) => string[] | undefined}
 */
export function all(...readers) {
  return (text) => {
    const found = readers.flatMap((read) => read(text) ?? []);
    return found.length === readers.length ? found : undefined;
  };
}

/**
 * The ref of the checkbox that goes with a label: on its line, under it, or just above it.
 * @param {string} label
 * @returns {(text: string) => string | undefined}
 */
export function checkboxBeside(label) {
  return (text) => {
    const lines = presentLines(text);
    for (const [at, line] of lines.entries()) {
      if (!line.includes(label)) continue;
      const next = lines[at + 1] ?? '';
      const under = depthOf(next) > depthOf(line) ? [next] : [];
      const above = lines.slice(Math.max(0, at - 2), at).reverse();
      const rowStart = above.findIndex((other) => /\blistitem\b/.test(other));
      const inRow = /\blistitem\b/.test(line) ? [] : above.slice(0, rowStart < 0 ? 2 : rowStart);
      const found = ref(/\bcheckbox\b/)([line, ...under, ...inRow].join('\n'));
      if (found) return found;
    }
    return undefined;
  };
}

/**
 * Whether the text, read to its end, leaves a label on the page.
 * @param {string} text
 * @param {string} label
 */
export function isShown(text, label) {
  const last = text.split('\n').findLast((line) => line.includes(label));
  return last !== undefined && !GONE.test(last);
}

/**
 * The ref of an ancestor of the last line that matches.
 * @param {string} text
 * @param {RegExp} pattern
 * @param {number} levels 1 for the parent.
 */
export function enclosingRef(text, pattern, levels) {
  const lines = presentLines(text);
  let at = lines.findLastIndex((line) => pattern.test(line));
  for (let level = 0; level < levels && at >= 0; level++) {
    const depth = depthOf(lines[at]);
    at = lines.slice(0, at).findLastIndex((line) => line.trim() && depthOf(line) < depth);
  }
  return at < 0 ? undefined : refIn(lines[at]);
}

/**
 * The page's own characters in order, without roles, attributes, quotes or spaces. It joins up a
 * signature that a snapshot spreads over many lines.
 * @param {string} text
 */
export function runTogether(text) {
  return presentLines(text)
    .filter((line) => !/^\s*\/url:/.test(line))
    .map((line) => line.replace(/^[\s+']*(text|link|generic|heading|StaticText)\b:?/, ''))
    .join('')
    .replace(/\[[\w-]+(=[^\]]*)?\]:?|["'\s]/g, '');
}
