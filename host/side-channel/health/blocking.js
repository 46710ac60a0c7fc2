// A dialog stops a page's scripts, and with them every question put to that page.
'use strict';

const adapter = require('../adapter');

/** @typedef {import('playwright-core').Page} Page */

/** Stands for the answer of a page that is blocked by a dialog, has closed or has crashed. */
const BLOCKED = Symbol('blocked');

/** How often a slow page is checked for being held up by another tab's dialog. */
const RELATIVES_CHECK_MS = 300;

/** @param {Page} page */
function hasDialog(page) {
  return adapter.modals(page).some((modal) => modal.kind !== 'file-chooser');
}

/**
 * A tab and the one that opened it can share a thread, and then a dialog in either stops both.
 * @param {Page} page
 */
async function relativeHasDialog(page) {
  for (const other of page.context().pages().filter(hasDialog)) {
    if ((await other.opener()) === page || (await page.opener()) === other) return true;
  }
  return false;
}

/**
 * Asks a page, and gives up as soon as it cannot answer. A later failure of `ask` is dropped.
 * @template T
 * @param {Page} page
 * @param {() => Promise<T>} ask
 * @returns {Promise<T | typeof BLOCKED>}
 */
async function unlessBlocked(page, ask) {
  if (hasDialog(page) || page.isClosed()) return BLOCKED;
  let onBlocked = () => {};
  /** @type {Promise<typeof BLOCKED>} */
  const blocked = new Promise((resolve) => (onBlocked = () => resolve(BLOCKED)));
  page.on('dialog', onBlocked).on('close', onBlocked).on('crash', onBlocked);
  const check = setInterval(async () => (await relativeHasDialog(page)) && onBlocked(), RELATIVES_CHECK_MS);
  try {
    return await Promise.race([ask(), blocked]);
  } finally {
    clearInterval(check);
    page.off('dialog', onBlocked).off('close', onBlocked).off('crash', onBlocked);
  }
}

module.exports = { BLOCKED, hasDialog, unlessBlocked };
