// Everything that reaches into Playwright MCP's own objects. None of them is a public interface, so
// each use is optional: where one is missing, upstream does all its usual work.
'use strict';

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{kind: string, message: string, tool: string}} Modal
 */

const USUAL_SLEEP_MS = 500;

/** @type {import('./wire').Begin} The call under way, with the chores that the host has taken over. */
let call = { tool: '' };

/** @type {any} Upstream's `Context`, which holds its settings and all its tabs. */
let context;

/** @type {WeakSet<object>} */
const adaptedConfigs = new WeakSet();

/** @param {string} chore */
const skips = (chore) => call.skip?.includes(chore) ?? false;

/**
 * Upstream's `Tab` for a page.
 * @param {Page} page
 * @returns {any}
 */
function tabOf(page) {
  const symbol = Object.getOwnPropertySymbols(page).find((own) => own.description === 'tabSymbol');
  return symbol && Reflect.get(page, symbol);
}

/** @param {import('./wire').Begin} next */
function begin(next) {
  call = next;
}

/**
 * Has `substitute` stand in for one of a tab's methods whenever `applies` says so.
 * @param {any} tab
 * @param {string} method
 * @param {(...args: any[]) => boolean} applies
 * @param {(...args: any[]) => unknown} substitute
 */
function override(tab, method, applies, substitute) {
  const usual = tab[method];
  if (typeof usual !== 'function') return;
  tab[method] = (/** @type {any[]} */ ...args) =>
    applies(...args) ? substitute(...args) : usual.apply(tab, args);
}

/**
 * Lets the host take over the chores of a page's tab.
 * @param {Page} page
 */
function adapt(page) {
  const tab = tabOf(page);
  if (!tab?.context?.config || !tab._raceAgainstModalStates || !tab.modalStates) return;
  context = tab.context;

  const act = async (/** @type {() => Promise<void>} */ action) => {
    await tab._initializedPromise;
    await tab._raceAgainstModalStates(action);
  };
  override(tab, 'waitForCompletion', () => skips('wait'), act);
  override(
    tab,
    '_handleConsoleMessage',
    () => skips('console-log'),
    () => {},
  );
  override(
    tab,
    'consoleMessageCount',
    () => skips('console-log'),
    async () => ({ total: 0, errors: 0, warnings: 0 }),
  );

  // Older versions, which pass no format, take a snapshot after every call, even one that they drop.
  const isUnused = (/** @type {unknown[]} */ ...args) =>
    skips('snapshot') && args.length < 5 && call.tool !== 'browser_snapshot';
  const noSnapshot = async () => ({
    ariaSnapshot: '',
    modalStates: tab.modalStates(),
    events: tab._recentEventEntries?.splice(0) ?? [],
  });
  override(tab, 'captureSnapshot', isUnused, noSnapshot);

  const { config } = context;
  if (adaptedConfigs.has(config)) return;
  adaptedConfigs.add(config);
  const { snapshot } = config;
  const get = () => (skips('snapshot') ? { ...snapshot, mode: 'none' } : snapshot);
  Object.defineProperty(config, 'snapshot', { get, enumerable: true, configurable: true });
}

/**
 * How long upstream sleeps after an action, unless it was told to sleep less than usual.
 * @param {Page} page
 */
function sleepMs(page) {
  return Math.max(USUAL_SLEEP_MS, tabOf(page)?.context?.config?.timeouts?.settle ?? 0);
}

/**
 * Has upstream list the tools that the page offers, as it does with each snapshot of its own.
 * @param {Page} page
 */
async function refreshPageTools(page) {
  await tabOf(page)?.updateWebMCPTools?.();
}

/**
 * Hears each new top document. Playwright's public event does not tell one from a change of address,
 * so without the private one every navigation counts.
 * @param {Page} page
 * @param {(request: import('playwright-core').Request | undefined) => void} listener
 */
function onDocument(page, listener) {
  const events = Reflect.get(page.mainFrame(), '_eventEmitter');
  if (!events?.on)
    return void page.on('framenavigated', (frame) => frame.parentFrame() || listener(undefined));
  events.on('navigated', (/** @type {any} */ { newDocument, error }) => {
    if (newDocument && !error) listener(newDocument.request?._object);
  });
}

/**
 * The object inside Playwright that a page's top frame stands for, if that is in this process.
 * With `--isolated`, upstream reaches its own browser through a pipe, as if it were remote.
 * @param {Page} page
 * @returns {any}
 */
function innerTopFrame(page) {
  const local = Reflect.get(page, '_connection')?.localUtils?.()?._connection;
  const playwright = local?.getObjectWithKnownName?.('Playwright');
  const pages = (playwright && local.toImpl?.(playwright)?.allPages?.()) ?? [];
  return pages.find((/** @type {any} */ { guid }) => guid === Reflect.get(page, '_guid'))?.mainFrame();
}

/**
 * The same for any frame.
 * @param {import('playwright-core').Frame} frame
 * @returns {any}
 */
function innerFrame(frame) {
  const frames = innerTopFrame(frame.page())?._page?.frames?.() ?? [];
  return frames.find((/** @type {any} */ { guid }) => guid === Reflect.get(frame, '_guid'));
}

/**
 * As `frame.evaluate`. For a top frame it spares the way through the pipe, which takes longer than
 * the page does to answer.
 * @param {import('playwright-core').Frame} frame
 * @param {string} source
 * @returns {Promise<any>}
 */
async function evaluate(frame, source) {
  const world = !frame.parentFrame() && (await innerTopFrame(frame.page())?.mainContext?.());
  return world?.evaluateExpression ? world.evaluateExpression(source, { isFunction: false }) : frame.evaluate(source);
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
 * The element that upstream's tools would act on, given a ref or a selector.
 * @param {Page} page
 * @param {string} target
 * @returns {Promise<import('playwright-core').Locator | undefined>}
 */
async function locate(page, target) {
  return (await tabOf(page)?.targetLocator?.({ target }))?.locator;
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
 * @param {string} text
 * @returns {string}
 */
function redact(text) {
  if (context?.redactSecrets) return context.redactSecrets(text);
  const secrets = Object.entries(context?.config.secrets ?? {}).filter(([, value]) => value);
  return secrets.reduce(
    (masked, [name, value]) => masked.replaceAll(value, `<secret>${name}</secret>`),
    text,
  );
}

module.exports = {
  adapt,
  begin,
  evaluate,
  innerFrame,
  innerTopFrame,
  isCurrent,
  locate,
  modals,
  onDocument,
  redact,
  refreshPageTools,
  select,
  sleepMs,
};
