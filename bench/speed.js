// How long an action and the look after it take, through pwproxy and through three peers.

import { benchmark } from './lib/report.js';
import { interleave } from './lib/statistics.js';
import { breakdown } from './speed/breakdown.js';
import { lateCases, timeToEffect } from './speed/late.js';
import { medianRatio, tabulate } from './speed/ratios.js';
import { bySide, PEERS, startSides } from './speed/sides.js';
import { compareSteps } from './speed/steps.js';
import { TASKS } from './tasks/workload.js';

/** @typedef {import('./lib/report.js').Report} Report */
/** @typedef {import('./lib/report.js').Options} Options */
/** @typedef {import('./speed/ratios.js').Timed} Timed */
/** @typedef {import('./speed/sides.js').Drivers} Drivers */
/** @typedef {[string, Timed[]]} Group */

const TARGET_RATIO = 0.6;

/** @type {(report: Report, where: string, steps: Timed[]) => void} */
function judge(report, where, steps) {
  const what = `Median ratio on ${where}, against ${PEERS.upstream}`;
  report.atMost(what, medianRatio(steps, ['upstream']), TARGET_RATIO, { digits: 2 });
}

/** @type {(steps: Timed[], options: Options) => Group[]} */
const singly = (steps, options) =>
  options.isSet('each') ? steps.map((step) => [`- ${step.name}`, [step]]) : [];

/** @type {(report: Report, drivers: Drivers, options: Options) => Promise<void>} */
async function tasks(report, drivers, options) {
  const [steps, groups] = [/** @type {Timed[]} */ ([]), /** @type {Group[]} */ ([])];
  for (const [name, start] of options.pick('tasks', TASKS)) {
    const own = await compareSteps(await start(), drivers, options.count('rounds'));
    steps.push(...own);
    groups.push([name, own], ...singly(own, options));
  }
  for (const tool of new Set(steps.map(({ name }) => name))) {
    groups.push([`every \`${tool}\``, steps.filter(({ name }) => name === tool)]);
  }
  judge(report, 'the tasks', steps);
  tabulate(report, 'Tasks', [...groups, ['all', steps]]);
  breakdown(report, drivers.pwproxy.home);
}

/** @type {(report: Report, drivers: Drivers, options: Options) => Promise<void>} */
async function late(report, drivers, options) {
  const known = await lateCases(drivers.upstream);
  const cases = (
    options.values.pages === 'all' ? Object.entries(known) : options.pick('pages', known)
  ).map(([, lateCase]) => lateCase);
  const samples = await interleave(
    cases.length,
    bySide(drivers, (driver) => (/** @type {number} */ at) => timeToEffect(cases[at], driver)),
  );
  const steps = cases.map(({ name }, at) => ({ name, ms: bySide(samples, (own) => own[at].ms) }));
  const onEffects = steps.filter((_, at) => !cases[at].noisy);
  const onNoises = steps.filter((_, at) => cases[at].noisy);

  const missed = bySide(samples, (own) => cases.filter((_, at) => own[at].missed));
  const unseen = bySide(samples, (own) => cases.filter((_, at) => own[at].ms === Infinity));
  /** @param {{name: string}[]} some */
  const names = (some) => some.map(({ name }) => name).join(', ') || 'none';

  judge(report, 'late effects', onEffects);
  report.atMost("Effects missing from the action's reply", missed.pwproxy.length, 0);
  tabulate(report, 'Pages', [
    ['late effects', onEffects],
    ['pages that are never still', onNoises],
    ...singly(steps, options),
  ]);
  const labels = /** @type {[keyof Drivers, string][]} */ (
    Object.entries({ pwproxy: 'pwproxy', ...PEERS })
  );
  report.table(
    [`Effects, of ${cases.length}`, 'Missed at first sight', 'Never seen'],
    labels.map(([side, label]) => [label, String(missed[side].length), names(unseen[side])]),
  );
  report.paragraph(
    `Missed by pwproxy's reply: ${names(missed.pwproxy)}. ` +
      `Missed by default upstream's first snapshot: ${names(missed.upstream)}.`,
  );
}

const PARTS = { tasks, late };

const OPTIONS = {
  parts: { help: 'which parts to run', default: Object.keys(PARTS).join(',') },
  tasks: { help: 'tasks: which to run', default: Object.keys(TASKS).join(',') },
  rounds: { help: 'tasks: how often each side does each, after a warm-up', default: '2' },
  pages: { help: 'late: which effects and noises of tests/pages/late', default: 'all' },
  each: { help: 'list every step and page' },
};

await benchmark('speed', OPTIONS, async (report, options) => {
  for (const [name, measure] of options.pick('parts', PARTS)) {
    console.error(`Measuring ${name}`);
    const drivers = await startSides();
    await measure(report, drivers, options);
    for (const driver of Object.values(drivers)) await driver.close();
  }
});
