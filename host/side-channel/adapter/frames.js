// A frame's documents, and the world in it that the page's scripts cannot reach.
'use strict';

const { has, innerOf } = require('./hooks');

/**
 * @typedef {import('playwright-core').Frame} Frame
 * @typedef {import('playwright-core').Page} Page
 */

/** Raised on the page, so that its listeners go with all the others when a session lets go of the tab. */
const DOCUMENT = /** @type {any} */ ('pwproxy-document');

/** @type {WeakSet<Page>} */
const followed = new WeakSet();

/**
 * Hears each new top document. Playwright's public event does not tell one from a change of address,
 * so without the private one every navigation counts.
 * @param {Page} page
 * @param {(request: import('playwright-core').Request | undefined) => void} listener
 */
function onDocument(page, listener) {
  if (!has('_eventEmitter'))
    return void page.on('framenavigated', (frame) => frame.parentFrame() || listener(undefined));
  page.on(DOCUMENT, /** @type {any} */ (listener));
  if (followed.has(page)) return;
  followed.add(page);
  Reflect.get(page.mainFrame(), '_eventEmitter').on('navigated', (/** @type {any} */ { newDocument, error }) => {
    if (newDocument && !error) Reflect.get(page, 'emit').call(page, DOCUMENT, newDocument.request?._object);
  });
}

/**
 * Stands for the isolated world of a frame's present document.
 * @param {Frame} frame
 * @returns {Promise<any>}
 */
async function isolatedWorld(frame) {
  return innerOf(frame)?.utilityContext();
}

/**
 * Runs in Playwright's utility world, where snapshots are taken. On a remote Playwright server that is
 * out of reach, and the page's own world is used.
 * @param {Frame} frame
 * @param {string} source An expression or, if there is an element, a function of it.
 * @param {import('playwright-core').ElementHandle} [element]
 * @returns {Promise<any>}
 */
async function evaluateApart(frame, source, element) {
  const world = await isolatedWorld(frame);
  if (!world) return element ? element.evaluate(new Function(`return ${source}`)()) : frame.evaluate(source);
  return world.evaluateExpression(source, { isFunction: Boolean(element) }, element && innerOf(element));
}

module.exports = { evaluateApart, isolatedWorld, onDocument };
