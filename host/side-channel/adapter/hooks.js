// The private names that pwproxy relies on, and whether this Playwright MCP has them.
'use strict';

const { LATE, within } = require('../shared/within');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {object} Hook
 * @property {keyof Objects} on
 * @property {string} name
 * @property {string} [without] What is slower or coarser without it. A hook that has none is needed.
 *
 * @typedef {object} Objects
 * @property {any} [tools] `tools` of playwright-core's `lib/coreBundle`.
 * @property {any} [utils] Its `lib/utilsBundle`.
 * @property {any} [connection] Its client's connection to the server in the same process.
 * @property {any} [chromium] That server's browser type.
 * @property {any} [backends] The prototype of `BrowserBackend`.
 * @property {any} [Tab] The class.
 * @property {any} [tabs] Its prototype.
 * @property {any} [tab] One of them.
 * @property {any} [context] Upstream's `Context`, which holds its settings and all its tabs.
 * @property {any} [frame] A frame as the client has it.
 * @property {any} [innerFrame] The same in the server.
 * @property {any} [innerPage]
 * @property {any} [delegate] Chromium's side of that page.
 * @property {any} [world] The frame's utility world.
 */

const SLEEPS = 'upstream sleeps after each action';
const FLOODS = "a flood in one session's console slows the others";

/** @type {Hook[]} */
const HOOKS = [
  { on: 'utils', name: 'program' },
  { on: 'tools', name: 'BrowserBackend' },
  { on: 'tools', name: 'createConnection' },
  { on: 'tools', name: 'decorateMCPCommand' },
  { on: 'tools', name: 'resolveCLIConfigForMCP' },
  { on: 'tools', name: 'Tab' },
  { on: 'backends', name: 'initialize' },
  { on: 'connection', name: 'toImpl' },
  { on: 'chromium', name: 'defaultArgs', without: 'a new session takes longer and more memory' },
  { on: 'Tab', name: 'forPage' },
  { on: 'tabs', name: 'isCurrentTab' },
  { on: 'tabs', name: 'modalStates' },
  { on: 'tabs', name: 'targetLocator' },
  { on: 'tabs', name: 'targetLocators', without: "pages are read by upstream's slower and poorer snapshot" },
  { on: 'tabs', name: '_handleConsoleMessage' },
  { on: 'tabs', name: 'waitForCompletion', without: SLEEPS },
  { on: 'tabs', name: '_raceAgainstModalStates', without: SLEEPS },
  { on: 'tabs', name: 'consoleMessageCount', without: 'upstream counts console messages after each call' },
  { on: 'tabs', name: 'captureSnapshot', without: 'older versions take a snapshot that nobody reads' },
  { on: 'tabs', name: 'clearModalState', without: 'a person who has taken over cannot answer a dialog' },
  { on: 'tabs', name: 'clearRequests', without: 'requests that a person made stay in the list for the agent' },
  { on: 'tab', name: 'context' },
  { on: 'tab', name: '_initializedPromise', without: SLEEPS },
  { on: 'tab', name: '_recentEventEntries', without: 'older versions take a snapshot that nobody reads' },
  { on: 'context', name: 'config' },
  { on: 'context', name: 'selectTab' },
  { on: 'context', name: 'tabs' },
  { on: 'frame', name: '_eventEmitter', without: 'refs do not outlast a change of address within a page' },
  { on: 'innerFrame', name: 'utilityContext' },
  { on: 'innerPage', name: 'addConsoleMessage', without: FLOODS },
  { on: 'innerPage', name: 'addPageError', without: FLOODS },
  { on: 'delegate', name: '_mainFrameSession', without: 'a screenshot cannot be zoomed' },
  { on: 'world', name: 'evaluateExpression' },
  { on: 'world', name: 'rawEvaluateJSON' },
  { on: 'world', name: 'injectedScript', without: 'the first typing in a page takes longer' },
];

/** A tab that is too busy to be examined leaves that to the next. */
const PATIENCE_MS = 1000;

/** @type {Map<Hook, boolean>} Whether each that has been looked for is there. */
const found = new Map();
/** @type {Objects} */
const modules = {};
let version = '';

/** @param {Objects} objects */
function examine(objects) {
  for (const hook of HOOKS) if (objects[hook.on]) found.set(hook, objects[hook.on][hook.name] !== undefined);
}

/** @param {string[]} names */
function has(...names) {
  return HOOKS.every((hook) => !names.includes(hook.name) || found.get(hook) !== false);
}

/** Why this Playwright MCP cannot be used, if that has been found. */
function refusal() {
  const lacking = HOOKS.filter((hook) => !hook.without && found.get(hook) === false);
  if (lacking.length === 0) return undefined;
  return (
    `pwproxy cannot work with Playwright MCP ${version}, which has no ` +
    `${lacking.map(({ name }) => `\`${name}\``).join(', ')}. ` +
    'Unset PLAYWRIGHT_MCP_CLI_PATH to use the version that pwproxy installs.'
  );
}

function refuseIfLacking() {
  const reason = refusal();
  if (reason) throw new Error(reason);
}

/**
 * Looks for the hooks that need no browser.
 * @param {string} upstreamVersion
 * @param {Pick<Objects, 'tools' | 'utils' | 'connection' | 'chromium'>} loaded
 */
function checkModules(upstreamVersion, loaded) {
  version = upstreamVersion;
  const { BrowserBackend, Tab } = loaded.tools;
  Object.assign(modules, loaded, { backends: BrowserBackend?.prototype, Tab, tabs: Tab?.prototype });
  examine(modules);
  refuseIfLacking();
}

/**
 * Upstream's `Tab` for a page.
 * @param {Page} page
 * @returns {any}
 */
function tabOf(page) {
  return modules.Tab.forPage(page);
}

/**
 * The object inside Playwright that a public one stands for. One of a remote Playwright server has none.
 * @param {any} object
 * @returns {any}
 */
function innerOf(object) {
  return object._connection.toImpl?.(object);
}

/**
 * Looks for the hooks that only a live tab shows. Those that decide what may be changed in the tab are
 * known as soon as this is called.
 * @param {Page} page
 */
async function checkTab(page) {
  if (HOOKS.some((hook) => hook.on === 'world' && found.has(hook))) return refuseIfLacking();
  const [tab, frame] = [tabOf(page) ?? {}, page.mainFrame()];
  const innerFrame = innerOf(frame);
  const innerPage = innerOf(page);
  examine({ tab, context: tab.context, frame, innerFrame, innerPage, delegate: innerPage?.delegate });
  refuseIfLacking();
  const world = await within(PATIENCE_MS, Promise.resolve(innerFrame?.utilityContext())).catch(() => LATE);
  if (world !== LATE) examine({ world });
  refuseIfLacking();
}

/** What has been found so far. */
function report() {
  const having = (/** @type {boolean} */ isThere) => HOOKS.filter((hook) => found.get(hook) === isThere);
  return {
    version,
    found: having(true).map(({ name }) => name),
    missing: having(false).map(({ name, without }) => ({ name, without })),
  };
}

module.exports = { HOOKS, checkModules, checkTab, has, innerOf, refusal, report, tabOf };
