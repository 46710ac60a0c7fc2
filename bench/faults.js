// Kills the renderer, the browser, upstream and the proxy at random moments, and checks what is left.

import fs from 'node:fs';
import path from 'node:path';

import { VICTIMS } from './faults/processes.js';
import { Shop } from './faults/shop.js';
import { SETUPS, Trial } from './faults/trial.js';
import { run } from './lib/install.js';
import { benchmark, number } from './lib/report.js';
import { startUpstream } from './lib/servers.js';
import { median, quantile } from './lib/statistics.js';

/** A cold start is timed after this many kills, so that both feel the same load. */
const KILLS_PER_COLD_START = 4;

const options = {
  kills: { help: 'how many kills, spread evenly over the four victims', default: '100' },
  seed: { help: 'seeds the order of the victims, the moments and the actions', default: '1' },
  untimed: { help: 'leave out the targets that depend on time' },
};

await benchmark('faults', options, async (report, given) => {
  const random = seeded(given.count('seed'));
  const kills = schedule(given.count('kills'), random);
  const timed = !given.isSet('untimed');

  /** @type {{trial: Trial, shop: Shop, refIdsLost: number}[]} */
  const runs = [];
  /** @type {{setup: string, victim: string, ms: number}[]} */
  const recoveries = [];
  /** @type {{browser: number, upstream: number}[]} */
  const starts = [];
  for (const setup of SETUPS.filter((name) => kills.some((kill) => kill.setup === name))) {
    const shop = await Shop.start();
    const trial = new Trial(setup, shop, random);
    await trial.start();
    for (const [at, { victim }] of kills.filter((kill) => kill.setup === setup).entries()) {
      if (timed && setup === 'own' && at % KILLS_PER_COLD_START === 0) {
        starts.push(await coldStart(shop.origin));
      }
      const ms = await trial.round(victim);
      recoveries.push({ setup, victim, ms });
      console.error(`${recoveries.length}/${kills.length} ${setup} ${victim}: ${number(ms)} ms`);
    }
    runs.push({ trial, shop, refIdsLost: await trial.finish() });
  }

  /** @param {(run: (typeof runs)[number]) => number | undefined} count */
  const total = (count) => runs.reduce((sum, one) => sum + (count(one) ?? 0), 0);
  /** @type {[string, Parameters<typeof total>[0]][]} */
  const faults = [
    [
      `Acknowledged ref_ids lost, of ${number(total(({ trial }) => trial.refIds.size))}`,
      ({ refIdsLost }) => refIdsLost,
    ],
    ['Actions repeated', ({ shop }) => shop.repeats],
    ['Processes left', ({ trial }) => trial.leftBehind.size],
    ['Checkpointed logins lost', ({ trial }) => trial.checkpointedLoginsLost],
    ['Checkpointed storage lost', ({ trial }) => trial.storageLost],
    ["A person's sign-ins rolled back", ({ trial }) => trial.person?.rollbacks],
    ["A person's tabs closed, moved or added to", ({ trial }) => trial.person?.tabsDisturbed],
    ["A neighbour's logins lost, or restored unreported", ({ trial }) => trial.neighbour?.failures],
    ['Kills not reported, or with no page after', ({ trial }) => trial.pagesNotShown],
    ['Calls that hung until their timeout', ({ trial }) => trial.timeouts],
  ];
  for (const [what, count] of faults) report.atMost(what, total(count), 0);
  const integrity = [...new Set(runs.map(({ trial }) => integrityOf(trial.home)))].join(', ');
  report.check('`integrity_check`', integrity, 'ok', integrity === 'ok');
  if (!timed) return;

  const windows = runs.flatMap(({ trial }) => trial.windows);
  const window = quantile(windows, 1);
  report.atMost('Longest time from a login to its checkpoint', window, 250, { unit: 'ms' });
  const pairs = SETUPS.flatMap((setup) => Object.keys(VICTIMS).map((victim) => [setup, victim]));
  const rows = pairs.flatMap(([setup, victim]) => {
    const times = recoveries
      .filter((recovery) => recovery.setup === setup && recovery.victim === victim)
      .map(({ ms }) => ms);
    if (times.length === 0) return [];
    const figures = [times.length, median(times), quantile(times, 1)].map((it) => number(it));
    // A cold start has no storage to write, and no person to wait for.
    if (setup !== 'own') return [[setup, victim, ...figures, '']];
    const restartsNode = victim === 'child' || victim === 'proxy';
    const cold = median(starts.map((start) => (restartsNode ? start.upstream : start.browser)));
    const ratio = median(times) / cold;
    report.atMost(`Recovery of the ${victim} over a cold start`, ratio, 1.5, { digits: 2 });
    return [[setup, victim, ...figures, number(cold)]];
  });
  report.table(
    ['Browser', 'Killed', 'Kills', 'Median to the page, ms', 'Longest, ms', 'Cold start, ms'],
    rows,
  );
  const lostAfter = runs.flatMap(({ trial }) => trial.lostAfter);
  const latest = number(quantile(lostAfter, 1));
  report.paragraph(
    `${total(({ trial }) => trial.killsInFlight)} of ${kills.length} kills fell during a call. ` +
      `Of ${number(windows.length)} logins, the median was in a checkpoint ` +
      `${number(median(windows))} ms after its reply. ` +
      `Kills that came between a login's reply and its checkpoint and lost it: ${lostAfter.length}` +
      (lostAfter.length > 0 ? `, the latest ${latest} ms after the reply.` : '.'),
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
  return Array.from({ length: kills }, (_, at) => {
    const [victim, setup] = [names[at % names.length], SETUPS[at % SETUPS.length]];
    // A person's browser is the one that outlives us, so it is never the victim.
    const isSpared = setup === 'shared' && victim === 'browser';
    return { victim, setup: isSpared ? 'own' : setup, order: random() };
  }).sort((one, other) => one.order - other.order);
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
