// A time limit for a promise.
'use strict';

/** Stands for an answer that did not come in time. */
const LATE = Symbol('late');

/**
 * Gives up on an answer after a time. A later failure is dropped.
 * @template T
 * @param {number} milliseconds
 * @param {Promise<T>} answer
 * @returns {Promise<T | typeof LATE>}
 */
async function within(milliseconds, answer) {
  let timer;
  /** @type {Promise<typeof LATE>} */
  const late = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds, LATE)));
  try {
    return await Promise.race([answer, late]);
  } finally {
    clearTimeout(timer);
  }
}

module.exports = { LATE, within };
