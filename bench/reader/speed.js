// Open and see, and click and see, after a pause such as a model makes.

import { setTimeout as sleep } from 'node:timers/promises';

import { tables } from '../apps/tables.js';
import { number } from '../lib/report.js';
import { interleave, median, quantile } from '../lib/statistics.js';
import { breakdown } from '../speed/breakdown.js';
import { SIDES } from './sides.js';
import { VISITORS } from './visitors.js';

/** @typedef {import('./visitors.js').Visitor} Visitor */
/** @typedef {'open' | 'click'} Step */
/** @typedef {Record<string, Record<Step, number>[]>} Samples By side, each round's milliseconds. */

const PAUSE_MS = 1000;
/** pwproxy starts its browser unasked. Waiting for that keeps it out of the breakdown. */
const BROWSER_START_MS = 4000;
const WARM_UP_ROWS = 5;
/** @type {Step[]} */
const STEPS = ['open', 'click'];

const FASTER_PEER = { against: 'the faster peer', peers: ['upstream', 'agent-browser'] };

/** @type {Record<number, {against: string, peers: string[]} & Record<Step, number>>} By rows. */
const TARGETS = {
  5: { against: 'tuned upstream', peers: ['upstream'], open: 1, click: 0.8 },
  200: { ...FASTER_PEER, open: 0.7, click: 0.4 },
  3000: { ...FASTER_PEER, open: 0.5, click: 0.15 },
};

/**
 * @param {string} text
 * @param {RegExp} pattern
 */
function mustShow(text, pattern) {
  const match = pattern.exec(text);
  if (match) return match;
  throw new Error(`a reply does not show ${pattern}:\n${text.slice(0, 2000)}`);
}

/**
 * @param {Visitor} visitor
 * @param {Awaited<ReturnType<typeof tables>>} site
 * @param {{rows: number, visit: number, pauseMs: number}} plan
 */
async function openAndClick(visitor, site, { rows, visit, pauseMs }) {
  await sleep(pauseMs);
  const opened = await visitor.open(site.urlOf(rows, visit));
  mustShow(opened.text, new RegExp(`Visit ${visit} to the orders`));
  mustShow(opened.text, /link "Order 1"/);
  const [, ref] = mustShow(opened.text, /button "Save".*?\bref=(\w+)/);

  await sleep(pauseMs);
  const clicked = await visitor.click(ref);
  mustShow(clicked.text, new RegExp(`Visit ${visit} is saved`));

  // A side must not win by leaving most of the page unread.
  const last = `link "Order ${rows}"`;
  const rest = await visitor.search?.(`Order ${rows}`);
  mustShow(rest ?? opened.text, new RegExp(`${last}.*ref=`));
  return { open: opened.ms, click: clicked.ms };
}

/**
 * @param {Samples} samples
 * @param {string} side
 * @param {Step} step
 */
const times = (samples, side, step) => samples[side].map((round) => round[step]);

/**
 * A target is judged only if all the sides that it speaks of have run.
 * @param {import('../lib/report.js').Report} report
 * @param {number} rows
 * @param {Samples} samples
 */
function judge(report, rows, samples) {
  const target = TARGETS[rows];
  if (!target || !['pwproxy', ...target.peers].every((side) => side in samples)) return;
  for (const step of STEPS) {
    const peer = Math.min(...target.peers.map((side) => median(times(samples, side, step))));
    const what = `${number(rows)} rows: ${step} and see, against ${target.against}`;
    report.atMost(what, median(times(samples, 'pwproxy', step)) / peer, target[step], { digits: 2 });
  }
}

/** @param {number[]} ms */
const spread = (ms) =>
  `${number(median(ms))} (${number(quantile(ms, 0.25))} to ${number(quantile(ms, 0.75))})`;

/**
 * @param {import('../lib/report.js').Report} report
 * @param {import('../lib/report.js').Options} options
 */
export async function speed(report, options) {
  const sides = options.pick('sides', SIDES).filter(([side]) => side in VISITORS);
  if (sides.length === 0) throw new Error(`speed measures ${Object.keys(VISITORS).join(', ')}`);
  const [lengths, rounds] = [options.counts('rows'), options.count('rounds')];
  const site = await tables();
  const lines = [];
  for (const rows of lengths) {
    // Each length has new processes, so that it has a breakdown of its own.
    /** @type {Record<string, Visitor>} */
    const visitors = {};
    /** @type {Record<string, (round: number) => ReturnType<typeof openAndClick>>} */
    const measurements = {};
    for (const [side] of sides) visitors[side] = await VISITORS[side]();
    await sleep(BROWSER_START_MS);
    for (const [side, visitor] of Object.entries(visitors)) {
      await openAndClick(visitor, site, { rows: WARM_UP_ROWS, visit: 0, pauseMs: 0 });
      measurements[side] = (round) =>
        openAndClick(visitor, site, { rows, visit: round + 1, pauseMs: PAUSE_MS });
    }
    const samples = await interleave(rounds, measurements);
    for (const visitor of Object.values(visitors)) await visitor.close();

    judge(report, rows, samples);
    for (const step of STEPS) {
      const cells = sides.map(([side]) => spread(times(samples, side, step)));
      lines.push([`${number(rows)} rows: ${step} and see`, ...cells]);
    }
    if (options.isSet('breakdown') && visitors.pwproxy?.home) {
      report.paragraph(`pwproxy at ${number(rows)} rows:`);
      breakdown(report, visitors.pwproxy.home);
    }
  }
  report.table(['Median ms (middle half)', ...sides.map(([, name]) => name)], lines);
}
