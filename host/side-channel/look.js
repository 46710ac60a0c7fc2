// The operations that look at the current tab: `status`, `snapshot`, `changes` and `screenshot`.
'use strict';

const { createHash, randomUUID } = require('node:crypto');

const { action } = require('./action');
const { BLOCKED, unlessBlocked } = require('./health/blocking');
const { LATE, within } = require('./shared/within');
const { BRIEF_MS, askDocument, knownStatus, refreshSurroundings, wakeUnloadedFrames } = require('./document');
const { host } = require('./host');
const probe = require('./probe');
const session = require('./session');
const { STUCK, isStuck } = require('./health/stuck');
const { tabOf } = require('./tabs');

/** @typedef {import('playwright-core').Page} Page */

const SNAPSHOT_TIMEOUT_MS = 30_000;
/** The snapshot of a huge page silences it too, so once that has begun the page gets longer. */
const SNAPSHOT_SILENCE_MS = 20_000;
/** A snapshot that has taken this long may be waiting for a body that will never come. */
const BODY_CHECK_MS = 500;
const SCREENSHOT_TIMEOUT_MS = 5000;
const SCREENSHOT_QUALITY = 60;

/** @param {{check?: boolean}} args With `check` the page is asked, to learn whether it is stuck. */
async function status({ check }) {
  const page = check && session.livePage();
  const stuck = page ? await isStuck(page) : undefined;
  const known = knownStatus();
  return known && { ...known, stuck };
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

async function snapshot() {
  const tree = await askDocument(async (page) => {
    // This is asked first, so that its answer does not wait for the tree.
    const silence = isStuck(page);
    const read = Promise.all([readTree(page), page.title(), refreshSurroundings(page)]).then(([text]) => text);
    return Promise.race([read, silence.then(async (yes) => (yes ? STUCK : await read))]);
  }, SNAPSHOT_SILENCE_MS);
  if (tree === undefined) return undefined;
  if (typeof tree === 'symbol' && tree !== BLOCKED) throw new Error('the page has stopped answering');
  return { status: knownStatus(), tree: typeof tree === 'string' ? host.redact(tree) : null };
}

async function changes() {
  const page = session.livePage();
  if (!page) return undefined;
  const ask = () => Promise.all(probe.framesOf(page).map((frame) => probe.version(frame).catch(() => undefined)));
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
