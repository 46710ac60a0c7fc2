// In a person's browser only the tab in front is painted, and Playwright cannot click in any other. So
// that sessions can work side by side there, each one's current tab is made to act as if it were in front.
'use strict';

const { host } = require('../host');
const session = require('../session');
const { cdpOf } = require('../shared/targets');

/** @typedef {import('playwright-core').Page} Page */

/** @type {Page | undefined} */
let inFront;

/**
 * @param {Page | undefined} page
 * @param {boolean} enabled
 */
function emulateFocus(page, enabled) {
  const send = (/** @type {import('playwright-core').CDPSession} */ cdp) =>
    cdp.send('Emulation.setFocusEmulationEnabled', { enabled });
  if (page)
    cdpOf(page)
      .then(send)
      .catch(() => {});
}

/** Call this as a call begins, and when the context has closed. */
function followCurrentTab() {
  const { browser, extension } = host.config;
  // Playwright does the same for every tab of a context that it has made or launched.
  const isNeeded = (browser.cdpEndpoint || extension) && !browser.isolated && host.hasNeighbours();
  const wanted = isNeeded ? session.livePage() : undefined;
  if (wanted === inFront) return;
  emulateFocus(inFront, false);
  emulateFocus(wanted, true);
  inFront = wanted;
}

module.exports = { followCurrentTab };
