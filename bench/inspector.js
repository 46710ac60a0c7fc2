// How soon a person's input shows in the inspector's live view, beside a bare screencast.

import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';

import { serve } from './lib/http.js';
import { benchmark, number } from './lib/report.js';
import { browserPath, startProxy, upstreamCli } from './lib/servers.js';
import { interleave, median, quantile } from './lib/statistics.js';
import { startWatch } from './lib/watch.js';

/** @typedef {import('playwright-core').Page} Page */

const TARGET_MS = 150;
/** Between inputs, as when a person types slowly. */
const PAUSE_MS = 150;
const PATIENCE_MS = 5000;

const OPTIONS = { rounds: { help: 'inputs of each kind', default: '50' } };

/** Each input swaps the colour of its margin. The text gives the pictures a real size. */
const PAGE = `<!doctype html><body style="margin: 40px; background: blue"><div style="background: white">
  ${'<p>The quick brown fox jumps over the lazy dog, and then it does so again. '.repeat(18)}</div>
  <script>onkeydown = onmousedown = () =>
    (document.body.style.background = document.body.style.background === 'red' ? 'blue' : 'red')</script>`;

/**
 * Runs in the inspector. The time from the next input until the live view has the other colour.
 * @param {number} patienceMs
 * @returns {{shown: Promise<number>}}
 */
function timeNextInput(patienceMs) {
  const { document, requestAnimationFrame, addEventListener } = /** @type {any} */ (globalThis);
  const picture = document.querySelector('canvas')?.getContext('2d');
  const isRed = () => (picture?.getImageData(8, 8, 1, 1).data[0] ?? 0) > 128;
  const [wasRed, heard] = [isRed(), new AbortController()];
  const shown = new Promise((resolve, reject) => {
    const onInput = (/** @type {Event} */ { timeStamp }) => {
      heard.abort();
      const check = () => {
        const elapsed = performance.now() - timeStamp;
        if (isRed() !== wasRed) resolve(elapsed);
        else if (elapsed > patienceMs) reject(new Error('an input never showed in the live view'));
        else requestAnimationFrame(check);
      };
      requestAnimationFrame(check);
    };
    for (const type of ['keydown', 'mousedown'])
      addEventListener(type, onInput, { capture: true, signal: heard.signal });
  });
  return { shown };
}

/** @type {(inspector: Page, give: () => Promise<void>) => Promise<number>} */
async function throughInspector(inspector, give) {
  await sleep(PAUSE_MS);
  const timing = await inspector.evaluateHandle(timeNextInput, PATIENCE_MS);
  await give();
  return timing.evaluate(({ shown }) => shown);
}

/**
 * From a key that Playwright sends until Chromium's next frame reaches it. Nothing draws that.
 * @param {Page} page
 */
async function bareScreencast(page) {
  const cdp = await page.context().newCDPSession(page);
  cdp.on('Page.screencastFrame', ({ sessionId }) => {
    cdp.send('Page.screencastFrameAck', { sessionId }).catch(() => {});
  });
  await cdp.send('Page.startScreencast', { format: 'jpeg', quality: 70 });
  return async () => {
    await sleep(PAUSE_MS);
    const framed = new Promise((resolve) => cdp.once('Page.screencastFrame', resolve));
    const began = performance.now();
    void page.keyboard.press('a');
    await framed;
    return performance.now() - began;
  };
}

await benchmark('inspector', OPTIONS, async (report, options) => {
  const rounds = options.count('rounds');
  const url = await serve((_, response) =>
    response.setHeader('content-type', 'text/html').end(PAGE),
  );
  const proxy = await startProxy();
  await proxy.mustCall('browser_navigate', { url });
  const watch = await startWatch(proxy.home);

  /** @type {typeof import('playwright-core')} */
  const { chromium } = createRequire(upstreamCli())('playwright-core');
  const browser = await chromium.launch({ executablePath: browserPath() });
  const [inspector, peer] = [await browser.newPage(), await browser.newPage()];
  await Promise.all([inspector.goto(watch.link.href), peer.goto(url)]);
  await inspector.getByRole('button', { name: 'Take over' }).click();
  await inspector.locator('.surface').hover();

  const samples = await interleave(rounds, {
    'A key': () => throughInspector(inspector, () => inspector.keyboard.press('a')),
    'A click': () =>
      throughInspector(inspector, () => inspector.mouse.down().then(() => inspector.mouse.up())),
    'A key in a bare screencast, not drawn': await bareScreencast(peer),
  });
  await Promise.all([browser.close(), watch.close(), proxy.close()]);

  const [keys, clicks, bare] = Object.values(samples);
  const slow = quantile([...keys, ...clicks], 0.95);
  report.atMost('Input until it shows in the live view, 95th percentile', slow, TARGET_MS, {
    unit: 'ms',
  });
  report.table(
    ['Input', 'Median, ms', '95th percentile, ms', 'Median ÷ bare'],
    Object.entries(samples).map(([name, times]) => [
      name,
      number(median(times)),
      number(quantile(times, 0.95)),
      number(median(times) / median(bare), 1),
    ]),
  );
});
