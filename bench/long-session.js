// Whether the inspector stays smooth with a session of 10,000 calls, beside one of 100.

import { createRequire } from 'node:module';
import path from 'node:path';

import { lengthen } from './inspector/long-session.js';
import { nodeModules, REPOSITORY } from './lib/install.js';
import { benchmark, number } from './lib/report.js';
import { browserPath, newHome, proxyCommand, startProxy } from './lib/servers.js';
import { median, quantile } from './lib/statistics.js';
import { startWatch } from './lib/watch.js';

const SCRIPTED = path.join(REPOSITORY, 'tests', 'upstream', 'scripted.js');
const [SHORT, LONG] = [100, 10_000];
const [FRAMES, SEARCHES] = [300, 7];

/**
 * A session of small and large replies and errors, in a home of its own.
 * @param {number} calls
 */
async function homeWith(calls) {
  const home = newHome();
  const proxy = await startProxy({ home, server: [process.execPath, SCRIPTED] });
  await proxy.mustCall('echo', { text: 'hello' });
  await proxy.mustCall('big', { bytes: 4000 });
  await proxy.call('fail');
  await proxy.mustCall('big', { bytes: 500 });
  await proxy.close();
  const [{ session_id }] = JSON.parse(proxyCommand(home, ['sessions', 'list', '--json']));
  lengthen(home, session_id, calls);
  return home;
}

/**
 * Runs in the page: scrolls by most of a screen in each frame, and gives each frame's time.
 * @param {number} frames
 */
async function scroll(frames) {
  const { document, requestAnimationFrame } = /** @type {any} */ (globalThis);
  const list = document.querySelector('.list');
  const frame = () => new Promise(requestAnimationFrame);
  const times = [];
  for (let index = 0, last = await frame(); index < frames; index++) {
    list.scrollTop = (index * 500) % (list.scrollHeight - list.clientHeight);
    const now = await frame();
    times.push(now - last);
    last = now;
  }
  return times;
}

/**
 * Runs in the page: the time from typing a search until its one call is listed.
 * @param {string} word
 */
async function search(word) {
  const { document, requestAnimationFrame } = /** @type {any} */ (globalThis);
  const field = document.querySelector('[type=search]');
  const started = performance.now();
  field.value = word;
  field.dispatchEvent(new Event('input'));
  const rows = () => document.querySelectorAll('.row');
  while (rows().length !== 1 || !rows()[0].textContent?.includes(word)) {
    await new Promise(requestAnimationFrame);
  }
  return performance.now() - started;
}

/**
 * @param {import('playwright-core').Browser} browser
 * @param {number} calls
 */
async function measure(browser, calls) {
  const watch = await startWatch(await homeWith(calls));
  const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
  await page.goto(watch.link.href);
  await page.waitForFunction(() =>
    /** @type {any} */ (globalThis).document.querySelector('.row.current'),
  );
  const opening = await page.evaluate(() => performance.now());
  const frames = await page.evaluate(scroll, FRAMES);
  const searches = [];
  for (let round = 0; round < SEARCHES; round++) {
    searches.push(await page.evaluate(search, `n${50 + round}.`));
  }
  await page.close();
  await watch.close();
  return { opening, frame: median(frames), slow: quantile(frames, 0.95), search: median(searches) };
}

await benchmark('long-session', {}, async (report) => {
  /** @type {import('playwright-core')} */
  const { chromium } = createRequire(import.meta.url)(
    path.join(nodeModules('.'), 'playwright-core'),
  );
  const browser = await chromium.launch({ executablePath: browserPath() });
  const [short, long] = [await measure(browser, SHORT), await measure(browser, LONG)];
  await browser.close();

  const times = { unit: '×', digits: 2 };
  report.atMost('A frame while scrolling, beside 100 calls', long.frame / short.frame, 1.25, times);
  report.atMost('A search, beside 100 calls', long.search / short.search, 10, times);
  report.table(
    ['Calls', 'Opening, ms', 'Frame, ms', 'Frame, 95th percentile, ms', 'Search, ms'],
    [short, long].map((it) => [
      number(it === short ? SHORT : LONG),
      number(it.opening),
      number(it.frame, 1),
      number(it.slow, 1),
      number(it.search),
    ]),
  );
});
