// The tabs of a browser that is not ours outlive this process. The host remembers which session opened
// which, by the browser's own ids, so that the next process gives each back to its session.
'use strict';

const { targetOf } = require('../shared/targets');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 * @typedef {Record<string, string>} Claims A session's id for each tab's.
 */

/**
 * The session that each open tab is kept for, if any.
 * @param {BrowserContext} context
 * @param {Claims} claims
 */
async function claimedTabs(context, claims) {
  const pages = Object.keys(claims).length > 0 ? context.pages() : [];
  const sessions = await Promise.all(pages.map(async (page) => claims[(await targetOf(page))?.id ?? '']));
  return new Map(pages.map((page, at) => [page, sessions[at]]));
}

/**
 * Tells the host of each tab that a session gets, and of its closing.
 * @param {BrowserContext} context As the session sees it.
 * @param {(kind: string, fields: object) => void} tell
 */
function claimTabs(context, tell) {
  const claim = async (/** @type {Page} */ page) => {
    const tab = (await targetOf(page))?.id;
    if (!tab || page.isClosed()) return;
    tell('tab-opened', { tab });
    page.once('close', () => tell('tab-closed', { tab }));
  };
  context.pages().forEach(claim);
  context.on('page', claim);
}

module.exports = { claimTabs, claimedTabs };
