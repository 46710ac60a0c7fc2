// Kills the renderer, the browser, upstream and the proxy at random moments, and checks what is left.

import fs from 'node:fs';
import path from 'node:path';

import { VICTIMS } from './faults/processes.js';
import { Shop } from './faults/shop.js';
import { Trial } from './faults/trial.js';
import { run } from './lib/install.js';
import { benchmark, number } from './lib/report.js';
import { startUpstream } from './lib/servers.js';
import { median, quantile } from './lib/statistics.js';

/** A cold start is timed after this many kills, so that both feel the same load. */
const KILLS_PER_COLD_START = 8;

const options = {
  kills: { help: 'how many kills, spread evenly over the four victims', default: '100' },
  seed: { help: 'seeds the order of the victims, the moments and the actions', default: '1' },
  untimed: { help: 'leave out the targets that depend on time' },
};

await benchmark('faults', options, async (report, given) => {
  const random = seeded(given.count('seed'));
  const victims = schedule(given.count('kills'), random);
  const timed = !given.isSet('untimed');
  const shop = await Shop.start();
  const trial = new Trial(shop, random);
  await trial.start();

  /** @type {Record<string, number[]>} */
  const recoveries = Object.fromEntries(Object.keys(VICTIMS).map((victim) => [victim, []]));
  /** @type {{browser: number, upstream: number}[]} */
  const starts = [];
  for (const [at, victim] of victims.entries()) {
    if (timed && at % KILLS_PER_COLD_START === 0) starts.push(await coldStart(shop.origin));
    recoveries[victim].push(await trial.round(victim));
    console.error(
      `${at + 1}/${victims.length} ${victim}: ${number(recoveries[victim].at(-1) ?? NaN)} ms`,
    );
  }
  const refIdsLost = await trial.finish();

  report.atMost(`Acknowledged ref_ids lost, of ${number(trial.refIds.size)}`, refIdsLost, 0);
  report.atMost('Actions repeated', shop.repeats, 0);
  report.atMost('Processes left', trial.leftBehind.size, 0);
  report.atMost('Checkpointed logins lost', trial.checkpointedLoginsLost, 0);
  report.atMost('Kills not reported, or with no page after', trial.pagesNotShown, 0);
  report.atMost('Calls that hung until their timeout', trial.timeouts, 0);
  const integrity = integrityOf(trial.home);
  report.check('`integrity_check`', integrity, 'ok', integrity === 'ok');
  if (!timed) return;

  const window = quantile(trial.windows, 1);
  report.atMost('Longest time from a login to its checkpoint', window, 250, { unit: 'ms' });
  const rows = Object.entries(recoveries).flatMap(([victim, times]) => {
    if (times.length === 0) return [];
    const restartsNode = victim === 'child' || victim === 'proxy';
    const cold = median(starts.map((start) => (restartsNode ? start.upstream : start.browser)));
    const ratio = median(times) / cold;
    report.atMost(`Recovery of the ${victim} over a cold start`, ratio, 1.5, { digits: 2 });
    return [
      [victim, ...[times.length, median(times), quantile(times, 1), cold].map((it) => number(it))],
    ];
  });
  report.table(
    ['Killed', 'Kills', 'Median to the page, ms', 'Longest, ms', 'Cold start, ms'],
    rows,
  );
  const latest = number(quantile(trial.lostAfter, 1));
  report.paragraph(
    `${trial.killsInFlight} of ${victims.length} kills fell during a call. ` +
      `Of ${number(trial.windows.length)} logins, the median was in a checkpoint ` +
      `${number(median(trial.windows))} ms after its reply. ` +
      `Kills that came between a login's reply and its checkpoint and lost it: ${trial.lostAfter.length}` +
      (trial.lostAfter.length > 0 ? `, the latest ${latest} ms after the reply.` : '.'),
  );
});

/**
 * Numbers from 0 to 1, by the Park-Miller generator.
 * @param {number} seed
 */
function seeded(seed) {
  const modulus = 2 ** 31 - 1;
  let state = (seed % (modulus - 1)) + 1;
  const next = () => (state = (state * 48271) % modulus) / modulus;
  // The first numbers of a small seed are small.
  for (let skipped = 0; skipped < 4; skipped++) next();
  return next;
}

/**
 * @param {number} kills
 * @param {() => number} random
 */
function schedule(kills, random) {
  const names = Object.keys(VICTIMS);
  return Array.from({ length: kills }, (_, at) => ({
    victim: names[at % names.length],
    order: random(),
  }))
    .sort((one, other) => one.order - other.order)
    .map(({ victim }) => victim);
}

/**
 * How long Playwright MCP alone takes to show the page: with Node running already, and from nothing.
 * @param {string} url
 */
async function coldStart(url) {
  const start = performance.now();
  const upstream = await startUpstream();
  const { ms: browser } = await upstream.mustCall('browser_navigate', { url });
  const total = performance.now() - start;
  await upstream.close();
  return { browser, upstream: total };
}

/**
 * Another SQLite than the proxy's own has the last word.
 * @param {string} home
 */
function integrityOf(home) {
  const database = path.join(home, 'proxy.db');
  if (!fs.existsSync(database)) return 'no database';
  const check = "print(*sqlite3.connect(sys.argv[1]).execute('PRAGMA integrity_check').fetchone())";
  return run('python3', ['-c', `import sqlite3, sys; ${check}`, database]).trim();
}
