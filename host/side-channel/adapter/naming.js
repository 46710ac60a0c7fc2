// Before each action, upstream names its target for the code that it echoes. Playwright does that by
// way of the page's own world, which takes a dozen messages and, in each new document, a second copy
// of its large script. The world that took the snapshot gives the same name in one message.
'use strict';

const { currentCall } = require('../shared/calls');
const { has, innerOf } = require('./hooks');
const { checkEarly } = require('./stillness');

/** Tools that move the pointer to one element. */
const POINTING = /^browser_(click|hover)$/;
const LONE_REF = /^(aria-ref=\w+)(?: >> internal:describe="(?:[^"\\]|\\.)*")?$/;

/**
 * Runs in the page.
 * @param {any} injected Playwright's script.
 * @param {string} selector
 */
function nameInPage(injected, selector) {
  const [element] = injected.querySelectorAll(injected.parseSelector(selector), document);
  return element && injected.generateSelectorSimple(element);
}

/**
 * @param {any} frame
 * @param {string} selector
 * @returns {Promise<string | undefined>}
 */
async function nameIn(frame, selector) {
  const injected = await (await frame.utilityContext()).injectedScript();
  if (POINTING.test(currentCall()?.tool ?? '')) injected.evaluate(checkEarly, selector).catch(() => {});
  return injected.evaluate(nameInPage, selector);
}

/**
 * Runs in the page. The button is never attached, so the page's size does not matter.
 * @param {any} injected
 */
function nameSample(injected) {
  const root = document.createElement('div');
  const button = root.appendChild(document.createElement('button'));
  button.textContent = 'Sample';
  injected.generateSelector(button, { root, testIdAttributeName: 'data-testid' });
}

/** @type {WeakSet<object>} */
const rehearsed = new WeakSet();

/**
 * The first name in a document takes several times as long as the next, because the browser has yet
 * to compile that code. This has it do so while the agent reads the page.
 * @param {import('playwright-core').Page} page
 */
async function rehearseNaming(page) {
  const world = await innerOf(page.mainFrame())?.utilityContext();
  if (!world || rehearsed.has(world)) return;
  rehearsed.add(world);
  await (await world.injectedScript()).evaluate(nameSample);
}

/**
 * Takes the short way for refs of the top document. All else, and any failure, goes the usual way.
 * @param {import('playwright-core').Page} page
 */
function shortenNaming(page) {
  const frame = innerOf(page.mainFrame());
  if (!frame || !has('resolveSelector') || Object.hasOwn(frame, 'resolveSelector')) return;
  const usual = frame.resolveSelector;
  frame.resolveSelector = async (/** @type {any[]} */ ...args) => {
    const [progress, selector, options] = args;
    const ref = !options && progress?.race && LONE_REF.exec(selector)?.[1];
    const name = ref && (await progress.race(nameIn(frame, ref).catch(() => undefined)));
    return name ? { resolvedSelector: name } : usual.apply(frame, args);
  };
}

module.exports = { rehearseNaming, shortenNaming };
