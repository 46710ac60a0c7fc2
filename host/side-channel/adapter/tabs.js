// Upstream's tabs: which is current, what blocks it, and the chores that it does around each action.
'use strict';

const { has, tabOf } = require('./hooks');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('../shared/calls').Call} Call
 * @typedef {{kind: string, message: string, tool: string}} Modal
 */

/** @type {WeakSet<object>} */
const adaptedContexts = new WeakSet();

/**
 * Has `substitute` stand in for one of a tab's methods whenever `applies` says so.
 * @param {any} tab
 * @param {string} method
 * @param {(...args: any[]) => boolean} applies
 * @param {(...args: any[]) => unknown} substitute
 */
function override(tab, method, applies, substitute) {
  const usual = tab[method];
  if (!has(method)) return;
  tab[method] = (/** @type {any[]} */ ...args) =>
    applies(...args) ? substitute(...args) : usual.apply(tab, args);
}

/**
 * Has a page's tab leave out the chores that plugins have taken over.
 * @param {Page} page
 * @param {() => Call} call The call whose work is being done, even if it has been cancelled since.
 * @param {() => Call} latestCall A console message belongs to no call, and goes by this one.
 */
function skipChores(page, call, latestCall) {
  const tab = tabOf(page);
  const skips = (/** @type {string} */ chore) => call().skip.includes(chore);

  const act = async (/** @type {() => Promise<void>} */ action) => {
    await tab._initializedPromise;
    await tab._raceAgainstModalStates(action);
  };
  if (has('_initializedPromise', '_raceAgainstModalStates'))
    override(tab, 'waitForCompletion', () => skips('wait'), act);

  const noMessages = async () => ({ total: 0, errors: 0, warnings: 0 });
  override(tab, 'consoleMessageCount', () => skips('console-log'), noMessages);
  override(
    tab,
    '_handleConsoleMessage',
    () => latestCall().skip.includes('console-log'),
    () => {},
  );

  // Older versions, which pass no format, take a snapshot after every call, even one that they drop.
  const isUnused = (/** @type {unknown[]} */ ...args) =>
    skips('snapshot') && args.length < 5 && call().tool !== 'browser_snapshot';
  const noSnapshot = async () => ({
    ariaSnapshot: '',
    modalStates: tab.modalStates(),
    events: tab._recentEventEntries.splice(0),
  });
  if (has('_recentEventEntries')) override(tab, 'captureSnapshot', isUnused, noSnapshot);

  const { context } = tab;
  if (adaptedContexts.has(context)) return;
  adaptedContexts.add(context);
  // The settings outlive the context, so it gets a copy.
  const { snapshot } = context.config;
  context.config = {
    ...context.config,
    get snapshot() {
      return skips('snapshot') ? { ...snapshot, mode: 'none' } : snapshot;
    },
  };
}

/**
 * Has upstream list the tools that the page offers, as it does with each snapshot of its own.
 * Older versions know no such tools.
 * @param {Page} page
 */
async function refreshPageTools(page) {
  await tabOf(page).updateWebMCPTools?.();
}

/**
 * Whether upstream's tools act on this page.
 * @param {Page} page
 * @returns {boolean}
 */
function isCurrent(page) {
  return Boolean(tabOf(page)?.isCurrentTab());
}

/**
 * Makes upstream's tools act on this page.
 * @param {Page} page
 */
async function select(page) {
  const tab = tabOf(page);
  await tab.context.selectTab(tab.context.tabs().indexOf(tab));
}

/**
 * The element that upstream's tools would act on, given a ref or a selector.
 * @param {Page} page
 * @param {string} target
 * @returns {Promise<import('playwright-core').Locator>}
 */
async function locate(page, target) {
  return (await tabOf(page).targetLocator({ target })).locator;
}

/**
 * The dialogs and file choosers that block a page's tab.
 * @param {Page} page
 * @returns {Modal[]}
 */
function modals(page) {
  return (tabOf(page)?.modalStates() ?? []).map((/** @type {any} */ { dialog }) =>
    dialog
      ? { kind: dialog.type(), message: dialog.message(), tool: 'browser_handle_dialog' }
      : { kind: 'file-chooser', message: '', tool: 'browser_file_upload' },
  );
}

/**
 * Answers the first of them. A file chooser is closed with no file.
 * @param {Page} page
 * @param {boolean} accept
 * @param {string} [text]
 */
async function answerModal(page, accept, text) {
  const tab = tabOf(page);
  const [modal] = tab.modalStates();
  if (!modal || !has('clearModalState')) return;
  tab.clearModalState(modal);
  await (accept ? modal.dialog?.accept(text) : modal.dialog?.dismiss());
}

/**
 * Empties the list that `browser_network_requests` shows.
 * @param {Page} page
 */
async function forgetRequests(page) {
  if (has('clearRequests')) await tabOf(page).clearRequests();
}

/**
 * Masks what upstream was told to mask in its own replies. Older versions mask only `--secrets`.
 * @param {Page} page
 * @returns {(text: string) => string}
 */
function redactor(page) {
  const { context } = tabOf(page);
  if (context.redactSecrets) return (text) => context.redactSecrets(text);
  const secrets = Object.entries(context.config.secrets ?? {}).filter(([, value]) => value);
  return (text) =>
    secrets.reduce((masked, [name, value]) => masked.replaceAll(value, `<secret>${name}</secret>`), text);
}

module.exports = {
  answerModal,
  forgetRequests,
  isCurrent,
  locate,
  modals,
  redactor,
  refreshPageTools,
  select,
  skipChores,
};
