// JSON messages, one to a line.
'use strict';

const NEWLINE = 0x0a;

/**
 * JSON.stringify writes half a surrogate pair as an escape, which strict parsers refuse.
 * An escaped backslash is matched too, so that text which only looks like one is passed over.
 */
const LONE_SURROGATE = /\\\\|\\ud[89a-f][0-9a-f]{2}/g;

/** @param {object} message */
function encode(message) {
  const line = `${JSON.stringify(message)}\n`;
  return line.includes('\\ud')
    ? line.replace(LONE_SURROGATE, (found) => (found.length > 2 ? '\ufffd' : found))
    : line;
}

/**
 * Makes a reader of chunks. Node's `readline` will not do, since it also ends a line at U+2028.
 * @param {(line: string) => void} onLine
 * @returns {(chunk: Buffer) => void}
 */
function lineReader(onLine) {
  /** @type {Buffer[]} */
  const pieces = [];
  return (chunk) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1)
      onLine(Buffer.concat([...pieces.splice(0), chunk.subarray(start, end)]).toString());
    if (start < chunk.length) pieces.push(chunk.subarray(start));
  };
}

module.exports = { encode, lineReader };
