// Chromium answers with no bytes at all for a picture that is too large for its format. Upstream
// would save that as a file and report success.
'use strict';

/** @typedef {import('playwright-core').Page} Page */

/** @type {Record<string, string | undefined>} */
const LIMITS = {
  webp: 'WebP holds at most 16,383 pixels on a side. Use type="png"',
  jpeg: 'JPEG holds at most 65,500 pixels on a side. Use type="png"',
};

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
 * Makes an empty screenshot of a page or of an element an error.
 * @param {Page} page
 */
function refuseEmptyScreenshots(page) {
  [page, page.locator('html')].map(Object.getPrototypeOf).forEach(guard);
}

module.exports = { refuseEmptyScreenshots };
