// The operations that look at the current tab: `status`, `snapshot`, `changes` and `screenshot`.
'use strict';

const { createHash, randomUUID } = require('node:crypto');

const { action } = require('./action');
const adapter = require('./adapter');
const { BLOCKED, LATE, hasDialog, unlessBlocked, within } = require('./blocking');
const { host } = require('./host');
const probe = require('./probe');
const session = require('./session');
const { STUCK, isStuck, unlessStuck } = require('./stuck');
const { tabOf } = require('./tabs');

/** @typedef {import('playwright-core').Page} Page */

const SNAPSHOT_TIMEOUT_MS = 30_000;
/** The snapshot of a huge page silences it too, so once that has begun the page gets longer. */
const SNAPSHOT_SILENCE_MS = 20_000;
const SNAPSHOT_ATTEMPTS = 10;
/** A snapshot that has taken this long may be waiting for a body that will never come. */
const BODY_CHECK_MS = 500;
/** How long lesser questions may hold up an answer. */
const BRIEF_MS = 500;
const SCREENSHOT_TIMEOUT_MS = 5000;
const SCREENSHOT_QUALITY = 60;

const REPLACED = Symbol('replaced');

function knownStatus() {
  const current = session.currentPage();
  if (!current) return undefined;
  const describe = (/** @type {Page} */ page) => ({
    url: host.redact(page.url()),
    title: host.redact(tabOf(page).title),
  });
  const { document, request } = tabOf(current);
  return {
    document,
    ...describe(current),
    http_status: request?.existingResponse()?.status() || null,
    tabs: session.pages().map((page) => ({ ...describe(page), current: page === current })),
    modals: adapter.modals(current).map((modal) => ({ ...modal, message: host.redact(modal.message) })),
  };
}

/** @param {{check?: boolean}} args With `check` the page is asked, to learn whether it is stuck. */
async function status({ check }) {
  const page = check && session.livePage();
  const stuck = page ? await isStuck(page) : undefined;
  const known = knownStatus();
  return known && { ...known, stuck };
}

/** @type {WeakSet<import('playwright-core').Frame>} */
const woken = new WeakSet();

/**
 * A frame that has not loaded (a lazy one, say) gets a script context only when something reaches
 * into it. Playwright's snapshot would wait for that until it timed out.
 * @param {Page} page
 */
function wakeUnloadedFrames(page) {
  const unloaded = page
    .frames()
    .filter((frame) => frame.url() === '' && frame.parentFrame() && !woken.has(frame));
  const wake = async (/** @type {import('playwright-core').Frame} */ frame) => {
    woken.add(frame);
    const element = await frame.frameElement();
    await element
      .evaluate((owner) => void Reflect.get(owner, 'contentWindow').document)
      .finally(() => element.dispose());
  };
  void Promise.allSettled(unloaded.map(wake));
}

/**
 * Playwright waits for a body, which an SVG or XML document does not have.
 * @param {Page} page
 */
async function readTree(page) {
  wakeUnloadedFrames(page);
  const tree = page.ariaSnapshot({ mode: 'ai', timeout: SNAPSHOT_TIMEOUT_MS });
  const quick = await within(BODY_CHECK_MS, tree);
  if (quick !== LATE) return quick;
  wakeUnloadedFrames(page);
  const bodiless = page.evaluate('!document.body').catch(() => false);
  return Promise.race([tree, bodiless.then((yes) => (yes ? '' : tree))]);
}

/**
 * The tree of the document that the tab shows now, unless another takes its place first.
 * @param {Page} page
 */
async function treeOfThisDocument(page) {
  const tab = tabOf(page);
  const { document } = tab;
  let onReplaced = () => {};
  const replaced = new Promise((resolve) => (onReplaced = () => resolve(REPLACED)));
  tab.once('document', onReplaced);
  try {
    const others = session.pages().filter((other) => other !== page && !session.hasCrashed(other));
    // This is asked first, so that its answer does not wait for the tree.
    const silence = isStuck(page);
    const reading = unlessStuck(page, readTree(page), SNAPSHOT_SILENCE_MS);
    const extras = Promise.allSettled([
      adapter.refreshPageTools(page),
      ...others.map((other) => unlessBlocked(other, () => other.title())),
    ]);
    const read = Promise.all([reading, page.title(), within(BRIEF_MS, extras)]).then(([text]) => text);
    const stuck = silence.then((yes) => (yes ? STUCK : read));
    /** @type {string | typeof BLOCKED | typeof REPLACED | typeof STUCK} */
    const tree = await unlessBlocked(page, () => Promise.race([read, stuck, replaced]));
    if (tree === STUCK) throw new Error('the page has stopped answering');
    return tab.document === document ? tree : REPLACED;
  } finally {
    tab.off('document', onReplaced);
  }
}

async function snapshot() {
  for (let attempt = 0; attempt < SNAPSHOT_ATTEMPTS; attempt++) {
    const page = session.livePage();
    if (!page) return undefined;
    const tree = hasDialog(page) ? BLOCKED : await treeOfThisDocument(page);
    if (tree === REPLACED || page !== session.livePage()) continue;
    if (tree !== BLOCKED) adapter.rehearseNaming(page).catch(() => {});
    return { status: knownStatus(), tree: tree === BLOCKED ? null : host.redact(tree) };
  }
  throw new Error('the page keeps loading new documents, so no snapshot could be taken');
}

async function changes() {
  const page = session.livePage();
  if (!page) return undefined;
  const ask = () =>
    Promise.all(probe.framesOf(page).map((frame) => probe.version(frame).catch(() => undefined)));
  const versions = await within(BRIEF_MS, unlessBlocked(page, ask));
  if (versions === LATE || versions === BLOCKED || versions.includes(undefined)) return randomUUID();
  const everything = [versions, knownStatus(), action.count, tabOf(page).traffic.arrivals];
  return createHash('sha256').update(JSON.stringify(everything)).digest('base64url');
}

async function screenshot() {
  const page = session.livePage();
  if (!page) return undefined;
  const image = await unlessBlocked(page, () =>
    // Hiding the caret, which is the default, would restyle the page's fields.
    page.screenshot({
      type: 'jpeg',
      quality: SCREENSHOT_QUALITY,
      scale: 'css',
      caret: 'initial',
      timeout: SCREENSHOT_TIMEOUT_MS,
    }),
  );
  if (image === BLOCKED) throw new Error('the page cannot be pictured while a dialog is open');
  return image.toString('base64');
}

module.exports = { changes, screenshot, snapshot, status };
