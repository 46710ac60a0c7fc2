// Guards against two faults of Chromium's screenshots.
'use strict';

const { surround } = require('./surround');
const { within } = require('./within');

/** @typedef {import('playwright-core').Page} Page */

/** @type {Record<string, string | undefined>} */
const LIMITS = {
  webp: 'WebP holds at most 16,383 pixels on a side. Use type="png"',
  jpeg: 'JPEG holds at most 65,500 pixels on a side. Use type="png"',
};

/** On a page that does not answer, a turn may never end. */
const TURN_PATIENCE_MS = 5000;

/** @type {WeakSet<object>} */
const guarded = new WeakSet();

/** @param {{screenshot(options?: {type?: string}): Promise<Buffer>}} prototype */
function guard(prototype) {
  if (guarded.has(prototype)) return;
  guarded.add(prototype);
  const usual = prototype.screenshot;
  prototype.screenshot = async function screenshot(options) {
    const picture = await usual.call(this, options);
    if (picture.length > 0) return picture;
    const advice = LIMITS[options?.type ?? ''] ?? 'The picture may be too large. Try again';
    throw new Error(`No screenshot was taken. ${advice}, or take a smaller part of the page.`);
  };
}

/**
 * Chromium answers with no bytes at all for a picture that is too large for its format. Upstream
 * would save that as a file and report success.
 * @param {Page} page
 */
function refuseEmptyScreenshots(page) {
  [page, page.locator('html')].map(Object.getPrototypeOf).forEach(guard);
}

/**
 * After a screenshot, Chromium puts back the size that the tab had before it. The live view takes
 * screenshots at any moment, and would so undo the agent's resize.
 * @param {Page} page
 */
function resizeBetweenScreenshots(page) {
  /** @type {Promise<unknown>} */
  let previous = Promise.resolve();
  surround(page, ['screenshot', 'setViewportSize'], (run) => {
    const turn = within(TURN_PATIENCE_MS, previous).then(run);
    previous = turn.then(
      () => {},
      () => {},
    );
    return turn;
  });
}

module.exports = { refuseEmptyScreenshots, resizeBetweenScreenshots };
