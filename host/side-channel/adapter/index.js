// Every use of an object that Playwright or Playwright MCP does not make public is in this folder, and
// is listed in `hooks.js`. Nothing here holds a session's state.
'use strict';

const { gateConsole } = require('./console-gate');
const frames = require('./frames');
const hooks = require('./hooks');
const { load } = require('./modules');
const { rehearseNaming, shortenNaming } = require('./naming');
const tabs = require('./tabs');
const { sendTreesAsText } = require('./tree-transfer');

/**
 * @typedef {import('./modules').Transport} Transport
 * @typedef {import('./modules').Upstream} Upstream
 */

module.exports = {
  load,
  checkTab: hooks.checkTab,
  refusal: hooks.refusal,
  report: hooks.report,
  evaluateApart: frames.evaluateApart,
  onDocument: frames.onDocument,
  isCurrent: tabs.isCurrent,
  locate: tabs.locate,
  modals: tabs.modals,
  redactor: tabs.redactor,
  refreshPageTools: tabs.refreshPageTools,
  select: tabs.select,
  skipChores: tabs.skipChores,
  gateConsole,
  rehearseNaming,
  sendTreesAsText,
  shortenNaming,
};
