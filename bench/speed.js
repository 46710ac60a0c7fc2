// How long an action and the look after it take, through pwproxy and with upstream's defaults.

import { benchmark, number } from './lib/report.js';
import { interleave, median, sum } from './lib/statistics.js';
import { breakdown } from './speed/breakdown.js';
import { lateCases, timeToEffect } from './speed/late.js';
import { compareSteps } from './speed/steps.js';
import { proxy, upstreamWhole } from './tasks/playwright.js';
import { TASKS } from './tasks/workload.js';

/** @typedef {import('./lib/report.js').Report} Report */
/** @typedef {import('./lib/report.js').Options} Options */
/** @typedef {import('./speed/steps.js').Pair} Pair */
/** @typedef {Awaited<ReturnType<typeof startBoth>>} Drivers */

const TARGET_RATIO = 0.6;
const HEADER = ['Steps', 'Upstream ms', 'pwproxy ms', 'Median ratio'];

/** @param {Pair[]} pairs */
const medianRatio = (pairs) => median(pairs.map(({ direct, proxied }) => proxied / direct));

/**
 * @param {string} label
 * @param {Pair[]} pairs
 */
const row = (label, pairs) => [
  label,
  number(pairs.length),
  number(sum(pairs.map(({ direct }) => direct))),
  number(sum(pairs.map(({ proxied }) => proxied))),
  number(medianRatio(pairs), 2),
];

/** Both browsers are started before anything is timed. */
async function startBoth() {
  const drivers = { direct: await upstreamWhole(), proxied: await proxy() };
  for (const driver of Object.values(drivers)) {
    await driver.send({ name: 'browser_navigate', args: { url: 'about:blank' } });
  }
  return drivers;
}

/** @type {(report: Report, drivers: Drivers, options: Options) => Promise<void>} */
async function tasks(report, drivers, options) {
  const [steps, rows] = [/** @type {Pair[]} */ ([]), /** @type {string[][]} */ ([])];
  for (const [name, start] of options.pick('tasks', TASKS)) {
    const pairs = await compareSteps(await start(), drivers, options.count('rounds'));
    steps.push(...pairs);
    rows.push(row(name, pairs));
    if (options.isSet('each')) rows.push(...pairs.map((pair) => row(`- ${pair.name}`, [pair])));
  }
  for (const tool of new Set(steps.map(({ name }) => name))) {
    const ofTool = steps.filter(({ name }) => name === tool);
    rows.push(row(`every \`${tool}\``, ofTool));
  }
  report.atMost('Median ratio on the tasks', medianRatio(steps), TARGET_RATIO, { digits: 2 });
  report.table(['Task', ...HEADER], [...rows, row('all', steps)]);
  breakdown(report, drivers.proxied.home);
}

/** @type {(report: Report, drivers: Drivers, options: Options) => Promise<void>} */
async function late(report, drivers, options) {
  const { effects, noises } = await lateCases(drivers.direct);
  const cases = [...effects, ...noises];
  const { direct, proxied } = await interleave(cases.length, {
    direct: (at) => timeToEffect(cases[at], drivers.direct),
    proxied: (at) => timeToEffect(cases[at], drivers.proxied),
  });
  const pairs = cases.map(({ name }, at) => ({
    name,
    direct: direct[at].ms,
    proxied: proxied[at].ms,
  }));
  const [onEffects, onNoises] = [pairs.slice(0, effects.length), pairs.slice(effects.length)];

  // Upstream's reply never shows an effect, so it has one snapshot in which to do so.
  const missedDirect = cases.filter((_, at) => direct[at].looks > 1).map(({ name }) => name);
  const missedProxied = cases.filter((_, at) => proxied[at].looks > 0).map(({ name }) => name);

  report.atMost('Median ratio on late effects', medianRatio(onEffects), TARGET_RATIO, {
    digits: 2,
  });
  report.atMost("Effects missing from the action's reply", missedProxied.length, 0);
  report.table(
    ['Pages', ...HEADER],
    [
      row('late effects', onEffects),
      row('pages that are never still', onNoises),
      ...(options.isSet('each') ? pairs.map((pair) => row(`- ${pair.name}`, [pair])) : []),
    ],
  );
  report.paragraph(
    `Missed by pwproxy's reply: ${missedProxied.join(', ') || 'none'}. ` +
      `Missed by upstream's first snapshot: ${missedDirect.join(', ') || 'none'}.`,
  );
}

const PARTS = { tasks, late };

const OPTIONS = {
  parts: { help: 'which parts to run', default: Object.keys(PARTS).join(',') },
  tasks: { help: 'which tasks to run', default: Object.keys(TASKS).join(',') },
  rounds: { help: 'how often each side does each task', default: '5' },
  each: { help: 'list every step and page' },
};

await benchmark('speed', OPTIONS, async (report, options) => {
  for (const [name, measure] of options.pick('parts', PARTS)) {
    console.error(`Measuring ${name}`);
    const drivers = await startBoth();
    await measure(report, drivers, options);
    for (const driver of Object.values(drivers)) await driver.close();
  }
});
