// Every use of an object that Playwright or Playwright MCP does not make public is in this folder, and
// is listed in `hooks.js`. Nothing here holds a session's state.
'use strict';

const { gateConsole } = require('./console-gate');
const frames = require('./frames');
const hooks = require('./hooks');
const { load } = require('./modules');
const nodes = require('./nodes');
const tabs = require('./tabs');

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
  isolatedWorld: frames.isolatedWorld,
  onDocument: frames.onDocument,
  answerModal: tabs.answerModal,
  forgetRequests: tabs.forgetRequests,
  isCurrent: tabs.isCurrent,
  locate: tabs.locate,
  modals: tabs.modals,
  redactor: tabs.redactor,
  refreshPageTools: tabs.refreshPageTools,
  select: tabs.select,
  skipChores: tabs.skipChores,
  gateConsole,
  NODE_PREFIX: nodes.NODE_PREFIX,
  loadInjectedScript: nodes.loadInjectedScript,
  nodeSelector: nodes.nodeSelector,
  resolveTargets: nodes.resolveTargets,
  whyNoScripts: nodes.whyNoScripts,
  zoomedScreenshot: nodes.zoomedScreenshot,
};
