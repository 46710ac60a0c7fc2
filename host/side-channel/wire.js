// The lines exchanged with the host. They share upstream's stdio, which orders them with its replies.
'use strict';

/**
 * @typedef {{tool: string, skip?: string[]}} Begin
 * @typedef {{id: number, operation: string, arguments?: any}} Request
 */

const NEWLINE = 0x0a;
const OURS = Buffer.from('{"jsonrpc":"2.0","method":"pwproxy/');

/**
 * JSON.stringify writes half a surrogate pair as an escape, which strict parsers refuse.
 * An escaped backslash is matched too, so that text which only looks like one is passed over.
 */
const LONE_SURROGATE = /\\\\|\\ud[89a-f][0-9a-f]{2}/g;

/**
 * @param {string} kind
 * @param {object} [fields]
 */
function send(kind, fields) {
  let line = JSON.stringify({ pwproxy: kind, ...fields });
  if (line.includes('\\ud'))
    line = line.replace(LONE_SURROGATE, (found) => (found.length > 2 ? '\ufffd' : found));
  process.stdout.write(`${line}\n`);
}

/**
 * Makes a reader of chunks that reports the host's lines, and keeps nothing of the others.
 * @param {(line: string) => void} onLine
 * @returns {(chunk: Buffer) => void}
 */
function lineReader(onLine) {
  /** @type {Buffer[] | undefined} The line so far; undefined once it is known to be upstream's. */
  let pieces = [];
  let length = 0;
  return (chunk) => {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      if (pieces) {
        const undecided = length < OURS.length;
        pieces.push(chunk.subarray(start, end));
        length += end - start;
        if (undecided && length >= OURS.length && !Buffer.concat(pieces, OURS.length).equals(OURS))
          pieces = undefined;
      }
      if (newline < 0) return;
      const line = pieces && length >= OURS.length ? Buffer.concat(pieces).toString() : '';
      pieces = [];
      length = 0;
      start = newline + 1;
      if (line) onLine(line);
    }
  };
}

/**
 * Hears the host ahead of upstream, so that a `begin` is in force before the call that follows it.
 * @param {{begin: (params: Begin) => void, request: (params: Request) => void}} handlers
 */
function listen(handlers) {
  const read = lineReader((line) => {
    try {
      const { method, params } = JSON.parse(line);
      if (method === 'pwproxy/begin') handlers.begin(params);
      else if (method === 'pwproxy/request') handlers.request(params);
    } catch (error) {
      process.stderr.write(`pwproxy side channel: ${error}\n`);
    }
  });
  process.stdin.prependListener('data', read);
}

module.exports = { send, listen, lineReader };
