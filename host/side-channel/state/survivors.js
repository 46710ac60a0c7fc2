// Finds the saved tabs that are still open: a crashed renderer leaves the others running, and a
// borrowed browser outlives upstream.
'use strict';

const { host } = require('../host');
const targets = require('../shared/targets');
const { BLANK, memoryOf } = require('./tabs');
const { visitsOf } = require('./visits');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./index').Tab} Tab
 * @typedef {import('../shared/targets').Target} Target
 */

/**
 * Nothing in a context of our own, which no other connection will see, or where CDP is out of reach.
 * @param {Page} page
 */
async function targetOf(page) {
  return host.isOurs ? undefined : targets.targetOf(page);
}

/**
 * The open tab for each saved one, if it has one.
 * @param {Tab[]} tabs
 * @param {Page[]} live
 * @param {Tab} [left] It is about to be left or closed, so it must not be mistaken for a person's.
 */
async function survivors(tabs, live, left) {
  const free = new Set(await Promise.all(live.map(async (page) => ({ page, target: await targetOf(page) }))));
  /** @param {(open: {page: Page, target?: Target}) => unknown} test */
  const take = (test) => [...free].find((open) => test(open) && free.delete(open))?.page;
  const same = tabs.map((tab) =>
    take(
      ({ page, target }) =>
        (memoryOf(page).id === tab.id || (target && target.id === tab.target?.id)) &&
        // A person may have taken it elsewhere, which makes it theirs.
        visitsOf(page.context()).hasUrl(page.url()),
    ),
  );
  /** @param {Tab} tab */
  const alike = (tab) =>
    take(
      ({ page, target }) =>
        page.url() !== BLANK &&
        page.url() === (tab.posted ?? tab.url) &&
        // While a browser runs, its tabs keep their names, so this one is another.
        !(target && target.context === tab.target?.context),
    );
  return tabs.map((tab, at) => same[at] ?? (tab === left && !host.isOurs ? undefined : alike(tab)));
}

module.exports = { survivors, targetOf };
