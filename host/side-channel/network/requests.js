// Stops requests inside the browser, where their method and path can be seen even if they will be encrypted.
// It is done for the browser as a whole, which covers workers, popups and each step of a redirect.
'use strict';

const { createHash } = require('node:crypto');

/**
 * @typedef {object} Request
 * @property {string} method
 * @property {URL} url
 * @property {() => {body: string, digest: string}} content
 */

/** A denied page is stopped here too, so that the tab keeps the one that it has. */
const PAGES = /** @type {const} */ (['Document']);
const WRITERS = /** @type {const} */ (['Document', 'XHR', 'Fetch', 'Ping', 'CSPViolationReport', 'Other']);
const MAX_BODY_BYTES = 20_000;

/** @param {any} request As CDP has it. */
function contentOf({ method, url, headers, postDataEntries = [] }) {
  const pieces = postDataEntries.map((/** @type {{bytes?: string}} */ { bytes }) =>
    bytes === undefined ? Buffer.from('(a file)') : Buffer.from(bytes, 'base64'),
  );
  const bytes = Buffer.concat(pieces);
  // The same form gets another boundary each time that it is sent.
  const boundary = /boundary=(\S+)/.exec(headers['Content-Type'] ?? headers['content-type'] ?? '')?.[1] ?? '';
  const digest = createHash('sha256').update(
    `${method} ${url} ${bytes.toString('latin1').replaceAll(boundary, '')}`,
  );
  return {
    body: bytes.toString('utf8', 0, MAX_BODY_BYTES).replaceAll(boundary, ''),
    digest: digest.digest('hex'),
  };
}

/**
 * @param {import('playwright-core').Browser} browser
 * @param {(request: Request) => boolean | Promise<boolean>} admits
 * @returns {Promise<(needs: import('./rules').Needs) => Promise<unknown>>} Says which requests are to be stopped.
 */
async function stopRequests(browser, admits) {
  const session = await browser.newBrowserCDPSession();
  session.on('Fetch.requestPaused', async ({ requestId, request, resourceType }) => {
    const url = new URL(request.url);
    const isWeb = /^https?:$/.test(url.protocol);
    const mayGo = !isWeb || (await admits({ method: request.method, url, content: () => contentOf(request) }));
    const errorReason = resourceType === 'Document' ? 'Aborted' : 'BlockedByClient';
    const sent = mayGo
      ? session.send('Fetch.continueRequest', { requestId })
      : session.send('Fetch.failRequest', { requestId, errorReason });
    // The page may have called it off meanwhile.
    await sent.catch(() => {});
  });
  return ({ writes, addresses }) =>
    session.send('Fetch.enable', {
      patterns: [
        ...(writes ? WRITERS : PAGES).map((resourceType) => ({ resourceType })),
        ...addresses.map((urlPattern) => ({ urlPattern })),
      ],
    });
}

module.exports = { stopRequests };
