// A browser can freeze, and a connection to a remote one can die without closing. Playwright would
// wait for ever, so this gives the browser up, and every session in it recovers as after any crash.
'use strict';

const { LATE, within } = require('../shared/within');
const { host } = require('../host');
const session = require('../session');

/** An operation that takes this long is a reason to check. */
const SUSPICIOUS_MS = 4000;
/** One missed beat may only mean that the machine slept. */
const BEATS = 3;
const BEAT_MS = 10_000;

let isChecking = false;

/** Cookies come from the browser's own process, which answers however busy a page is. */
async function check() {
  const context = session.context();
  if (isChecking || !context) return;
  isChecking = true;
  const answer = context.cookies('http://localhost/').catch(() => {});
  let missed = 0;
  while (missed < BEATS && (await within(BEAT_MS, answer)) === LATE) missed++;
  isChecking = false;
  if (missed < BEATS || session.context() !== context) return;
  host.giveUp(`the browser did not answer for ${(BEATS * BEAT_MS) / 1000} s`);
}

/**
 * @template T
 * @param {T} operation
 * @returns {Promise<Awaited<T>>}
 */
async function watched(operation) {
  const suspicion = setTimeout(check, SUSPICIOUS_MS);
  try {
    return await operation;
  } finally {
    clearTimeout(suspicion);
  }
}

module.exports = { watched };
