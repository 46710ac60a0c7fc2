// Runs code of ours around the methods of one of Playwright's objects.
'use strict';

/**
 * @param {any} object
 * @param {string[]} methods
 * @param {(run: () => Promise<unknown>) => Promise<unknown>} around
 */
function surround(object, methods, around) {
  for (const method of methods) {
    const usual = object[method].bind(object);
    object[method] = (/** @type {unknown[]} */ ...args) => around(() => usual(...args));
  }
}

module.exports = { surround };
