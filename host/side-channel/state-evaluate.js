// Runs a function in a frame, where the page's own scripts can neither see nor disturb it.
'use strict';

const upstream = require('./upstream');

/** @typedef {import('playwright-core').Frame} Frame */

/**
 * The object inside Playwright that a public one stands for. A remote Playwright server has none.
 * @param {any} object
 * @returns {any}
 */
function implementationOf(object) {
  return object._connection?.toImpl?.(object);
}

/**
 * Runs in Playwright's utility world, where snapshots are taken, or failing that in the page's own.
 * The argument and the result cross as JSON text, which is much quicker than Playwright's encoding.
 * @template A, R
 * @param {Frame} frame
 * @param {(argument: A) => R} run
 * @param {A} argument
 * @param {Function[]} [callees] The functions that `run` calls by name.
 * @returns {Promise<Awaited<R>>}
 */
async function evaluate(frame, run, argument, callees = []) {
  const input = `JSON.parse(${JSON.stringify(JSON.stringify(argument ?? null))})`;
  const source = `(async () => { ${callees.join('\n')}\nreturn JSON.stringify([await (${run})(${input})]); })()`;
  const world = await implementationOf(frame)?.utilityContext?.();
  const answer = await (world
    ? world.evaluateExpression(source, { isFunction: false })
    : upstream.evaluate(frame, source));
  return JSON.parse(answer)[0];
}

/**
 * The same, for a function of an element.
 * @template R
 * @param {import('playwright-core').ElementHandle} handle
 * @param {(element: Element, argument: boolean) => R} run
 * @param {boolean} argument
 * @param {Function[]} callees
 * @returns {Promise<R>}
 */
async function evaluateOn(handle, run, argument, callees) {
  const source = `(element) => { ${callees.join('\n')}\nreturn (${run})(element, ${argument}); }`;
  const world = await implementationOf(await handle.ownerFrame())?.utilityContext?.();
  if (!world) return handle.evaluate(/** @type {any} */ (new Function(`return ${source}`)()));
  return world.evaluateExpression(source, { isFunction: true }, implementationOf(handle));
}

module.exports = { evaluate, evaluateOn };
