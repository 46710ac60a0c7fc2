// Turns a tab's console messages and errors away where they enter Playwright, before they cost anything.
'use strict';

const { has, innerOf } = require('./hooks');

/**
 * @param {import('playwright-core').Page} page
 * @param {() => boolean} admits Asked once for each message.
 */
function gateConsole(page, admits) {
  const inner = innerOf(page);
  if (!inner) return;
  for (const method of ['addConsoleMessage', 'addPageError'].filter((name) => has(name))) {
    const usual = Object.getPrototypeOf(inner)[method];
    inner[method] = (/** @type {unknown[]} */ ...given) => admits() && usual.apply(inner, given);
  }
}

module.exports = { gateConsole };
