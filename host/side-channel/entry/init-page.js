// Upstream runs this for every new tab of every session, and waits for it before it acts in that tab.
'use strict';

const { Visit } = require('./visit');

/** @param {{page: import('playwright-core').Page}} tab */
exports.default = ({ page }) => Visit.of(page)?.watch(page);
