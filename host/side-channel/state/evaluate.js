// Runs a function in a frame, where the page's own scripts can neither see nor disturb it.
'use strict';

const adapter = require('../adapter');

/**
 * The argument and the result cross as JSON text, which is much quicker than Playwright's encoding.
 * @template A, R
 * @param {import('playwright-core').Frame} frame
 * @param {(argument: A) => R} run
 * @param {A} argument
 * @param {Function[]} [callees] The functions that `run` calls by name.
 * @returns {Promise<Awaited<R>>}
 */
async function evaluate(frame, run, argument, callees = []) {
  const input = `JSON.parse(${JSON.stringify(JSON.stringify(argument ?? null))})`;
  const source = `(async () => { ${callees.join('\n')}\nreturn JSON.stringify([await (${run})(${input})]); })()`;
  return JSON.parse(await adapter.evaluateApart(frame, source))[0];
}

/**
 * The same, in the same world, for a function of an element. It gives null unless there is just one.
 * @template R
 * @param {import('playwright-core').Locator} locator
 * @param {(element: Element, argument: boolean) => R} run
 * @param {boolean} argument
 * @param {Function[]} callees
 * @returns {Promise<R | null>}
 */
async function evaluateOn(locator, run, argument, callees) {
  const source = `(element) => { ${callees.join('\n')}\nreturn (${run})(element, ${argument}); }`;
  const handles = await locator.elementHandles();
  try {
    const frame = handles.length === 1 && (await handles[0].ownerFrame());
    return frame ? await adapter.evaluateApart(frame, source, handles[0]) : null;
  } finally {
    for (const handle of handles) handle.dispose().catch(() => {});
  }
}

module.exports = { evaluate, evaluateOn };
