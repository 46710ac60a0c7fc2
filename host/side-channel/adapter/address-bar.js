// Each context is a window to Chromium, headless or not, and for each it loads two pages of its own that
// draw the address bar's suggestions. They take as long to start as the tab does.
'use strict';

const SWITCH = '--disable-features=';
const FEATURES = 'WebUIOmniboxPopup,WebUIOmniboxAimPopup';

/**
 * Chromium reads only the last such switch, so these are added to Playwright's own.
 * @param {any} chromium The browser type inside Playwright.
 */
function leaveOutAddressBar(chromium) {
  const usual = chromium.defaultArgs;
  chromium.defaultArgs = async (/** @type {any[]} */ ...given) => {
    /** @type {string[]} */
    const args = await usual.apply(chromium, given);
    const isUnseen = args.some((arg) => arg.startsWith('--headless'));
    return args.map((arg) => (isUnseen && arg.startsWith(SWITCH) ? `${arg},${FEATURES}` : arg));
  };
}

module.exports = { leaveOutAddressBar };
