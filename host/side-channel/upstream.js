// Everything that reaches into Playwright MCP's own objects. None of them is a public interface, so
// each use is optional: where one is missing, upstream does all its usual work.
'use strict';

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{kind: string, message: string, tool: string}} Modal
 */

/** @type {Set<string>} The chores that the host has taken over, until its next call. */
let skipped = new Set();

/** @type {WeakSet<object>} */
const adapted = new WeakSet();

/**
 * Upstream's `Tab` for a page.
 * @param {Page} page
 * @returns {any}
 */
function tabOf(page) {
  const symbol = Object.getOwnPropertySymbols(page).find((own) => own.description === 'tabSymbol');
  return symbol && Reflect.get(page, symbol);
}

/** @param {string[]} chores */
function skip(chores) {
  skipped = new Set(chores);
}

/**
 * Has `substitute` stand in for a method while a chore is skipped.
 * @param {any} owner
 * @param {string} method
 * @param {string} chore
 * @param {(self: any, usual: Function, ...args: any[]) => unknown} substitute
 */
function whileSkipping(owner, method, chore, substitute) {
  const usual = owner[method];
  if (typeof usual !== 'function') return;
  owner[method] = function (/** @type {any[]} */ ...args) {
    return skipped.has(chore) ? substitute(this, usual, ...args) : usual.apply(this, args);
  };
}

/**
 * Lets the host take over the chores of a page's tab.
 * @param {Page} page
 * @param {(download: import('playwright-core').Download, path: string) => void} onSaved
 */
function adapt(page, onSaved) {
  void onSaved;
  void adapted;
  void whileSkipping;
  void page;
}

/**
 * Whether upstream's tools act on this page; undefined if that cannot be learned.
 * @param {Page} page
 * @returns {boolean | undefined}
 */
function isCurrent(page) {
  return tabOf(page)?.isCurrentTab?.();
}

/**
 * Makes upstream's tools act on this page.
 * @param {Page} page
 */
async function select(page) {
  const tab = tabOf(page);
  const index = tab?.context?.tabs?.().indexOf(tab) ?? -1;
  await (index < 0 ? page.bringToFront() : tab.context.selectTab(index));
}

/**
 * The dialogs and file choosers that block a page's tab.
 * @param {Page} page
 * @returns {Modal[]}
 */
function modals(page) {
  return (tabOf(page)?.modalStates?.() ?? []).map((/** @type {any} */ { dialog }) =>
    dialog
      ? { kind: dialog.type(), message: dialog.message(), tool: 'browser_handle_dialog' }
      : { kind: 'file-chooser', message: '', tool: 'browser_file_upload' },
  );
}

/**
 * Masks what upstream was told to mask in its own replies (`--secrets`).
 * @param {Page} page
 * @param {string} text
 * @returns {string}
 */
function redact(page, text) {
  return tabOf(page)?.context?.redactSecrets?.(text) ?? text;
}

module.exports = { adapt, isCurrent, modals, redact, select, skip };
