// Takes a pwproxy on a tour, and reads each page both through it and through upstream's snapshot.

import { setTimeout as sleep } from 'node:timers/promises';

import { behindReplies, freshLook, wholeContent } from './looks.js';

/** @typedef {{snapshot: string, fullView: string}} Readings */

const SHOWN_WITHIN_MS = 100_000;
const ATTEMPTS = 20;
const RETRY_MS = 300;

/**
 * Runs in the page. Upstream takes in the `::before` and `::after` text of elements that are not drawn, which
 * no person sees. This takes that text away, and changes nothing that is drawn.
 */
function muteUndrawn() {
  const { CSSStyleSheet, document, getComputedStyle } = /** @type {any} */ (globalThis);
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('[data-undrawn]::before, [data-undrawn]::after { content: none !important }');
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  for (const element of document.querySelectorAll('body *')) {
    const isDrawn =
      element.checkVisibility({ visibilityProperty: true }) ||
      getComputedStyle(element).display === 'contents';
    const hasText = ['::before', '::after'].some((part) =>
      getComputedStyle(element, part).content.includes('"'),
    );
    if (hasText) element.toggleAttribute('data-undrawn', !isDrawn);
  }
}

/**
 * @param {import('../lib/mcp.js').McpClient} client
 * @param {(page: string, readings: Readings) => void} check
 * @returns {Promise<import('./tours.js').Guide>}
 */
export async function newGuide(client, check) {
  const inServer = await behindReplies(client);
  /** @returns {Promise<string>} */
  const upstreamSnapshot = () => inServer((page) => page.ariaSnapshot({ mode: 'ai' }));

  /**
   * pwproxy's look counts only if the snapshots before and after it agree, since a page may tick.
   * @returns {Promise<Readings>}
   */
  async function readBoth() {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const snapshot = await upstreamSnapshot();
      const ref_id = await freshLook(client);
      if (snapshot === (await upstreamSnapshot())) {
        return { snapshot, fullView: await wholeContent(client, { ref_id, view: 'full' }) };
      }
      await sleep(RETRY_MS);
    }
    throw new Error('the page never stood still');
  }

  /** @param {string} selector */
  function waitFor(selector) {
    const locator = `page.locator(${JSON.stringify(`${selector}:visible`)}).first()`;
    const code = `(page) => ${locator}.waitFor({ timeout: ${SHOWN_WITHIN_MS} })`;
    return client.mustCall('browser_run_code_unsafe', { code });
  }

  return {
    open: (url) => client.mustCall('browser_navigate', { url }),
    click: (target) => client.mustCall('browser_click', { target }),
    enter: (target, text) => client.mustCall('browser_type', { target, text, submit: true }),
    evaluate: (code) => client.mustCall('browser_evaluate', { function: code }),
    async compare(page, shown) {
      if (shown) await waitFor(shown);
      await client.mustCall('browser_evaluate', { function: String(muteUndrawn) });
      check(page, await readBoth());
    },
  };
}
