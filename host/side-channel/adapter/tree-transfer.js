// A snapshot leaves the page as a tree of objects, which Playwright and the browser each encode node by
// node. As JSON text the same tree crosses faster.
'use strict';

const { has, innerOf } = require('./hooks');

/**
 * Has the top document's snapshots cross as text. Every other use of a selector goes the usual way.
 * @param {import('playwright-core').Page} page
 */
function sendTreesAsText(page) {
  const selectors = innerOf(page.mainFrame())?.selectors;
  if (!selectors || !has('callOnSelector') || Object.hasOwn(selectors, 'callOnSelector')) return;
  const usual = selectors.callOnSelector;
  selectors.callOnSelector = async (/** @type {unknown[]} */ ...args) => {
    const [target, inPage, ...rest] = args;
    if (!String(inPage).includes('return injected.ariaSnapshotJSON(')) return usual.apply(selectors, args);
    const asText = new Function('...given', `return JSON.stringify((${inPage})(...given))`);
    const answer = await usual.call(selectors, target, asText, ...rest);
    return answer && { ...answer, result: JSON.parse(answer.result) };
  };
}

module.exports = { sendTreesAsText };
