// Runs a function in a frame, where the page's own scripts can neither see nor disturb it.
'use strict';

const upstream = require('./upstream');

/** @typedef {import('playwright-core').Frame} Frame */

const ENTER_FRAME = ' >> internal:control=enter-frame >> ';

/**
 * The object inside Playwright that a public one stands for. One that came through a pipe has none.
 * @param {any} object
 * @returns {any}
 */
function implementationOf(object) {
  return object._connection?.toImpl?.(object);
}

/**
 * Playwright's own world in a frame. It is out of reach on a remote Playwright server.
 * @param {Frame} frame
 * @returns {Promise<any>}
 */
async function utilityWorld(frame) {
  return (implementationOf(frame) ?? upstream.innerFrame(frame))?.utilityContext?.();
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
  const world = await utilityWorld(frame);
  const answer = await (world
    ? world.evaluateExpression(source, { isFunction: false })
    : upstream.evaluate(frame, source));
  return JSON.parse(answer)[0];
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
  const compile = (/** @type {string} */ text) => new Function(`return ${text}`)();
  const handles = await locator.elementHandles();
  try {
    const frame = handles.length === 1 && (await handles[0].ownerFrame());
    if (!frame) return null;
    const [world, element] = [await utilityWorld(frame), implementationOf(handles[0])];
    if (!world) return await handles[0].evaluate(compile(source));
    if (element) return await world.evaluateExpression(source, { isFunction: true }, element);
    const findAgain = compile(`(injected, selector) => {
      const found = injected.querySelectorAll(injected.parseSelector(selector), document);
      return found.length === 1 ? (${source})(found[0]) : null;
    }`);
    const withinFrame = Reflect.get(locator, '_selector').split(ENTER_FRAME).pop();
    return await (await world.injectedScript()).evaluate(findAgain, withinFrame);
  } finally {
    for (const handle of handles) handle.dispose().catch(() => {});
  }
}

module.exports = { evaluate, evaluateOn };
