// Acts on pages that React and Vue change unseen, and asks their server which record was reached.

import { benchmark, number } from './lib/report.js';
import { startProxy } from './lib/servers.js';
import { HALVES, LAYOUTS } from './records/layouts.js';
import { plan } from './records/plan.js';
import { Site } from './records/site.js';
import { account, summarise } from './records/summary.js';
import { Trial } from './records/trial.js';

/** @typedef {import('./records/trial.js').Result} Result */

/** A navigation costs several trials, so they share a document. */
const TRIALS_PER_DOCUMENT = 100;
/** The first trial has the run's own seed. The step keeps runs with nearby seeds apart. */
const SEED_STEP = 1_000_003;

/** @type {Record<string, (result: Result) => boolean>} */
const SHOWN = {
  faults: ({ outcome, good }) => (outcome === 'refused' ? good : outcome !== 'right'),
  needless: ({ outcome, present }) => (outcome === 'refused' ? present : outcome !== 'right'),
  all: () => true,
};

const options = {
  actions: { help: 'how many trials', default: '5000' },
  seed: { help: 'seeds every trial', default: '1' },
  half: { help: 'the layouts to draw from: first, second or both', default: 'both' },
  layouts: { help: 'only these', default: Object.keys(LAYOUTS).join(',') },
  jobs: { help: 'how many proxies, each with its browser', default: '2' },
  show: {
    help: 'trials to print: faults, needless (also refusals of a record that is there) or all',
    default: 'faults',
  },
  bare: { help: 'also change the record under descriptions that name none, such as button "Save"' },
};

await benchmark('records', options, async (report, given) => {
  const choices = { first: ['first'], second: ['second'], both: HALVES };
  const halves = given.pick('half', choices).flatMap(([, names]) => names);
  const layouts = given
    .pick('layouts', LAYOUTS)
    .map(([, layout]) => layout)
    .filter(({ half }) => halves.includes(half));
  if (layouts.length === 0) throw new Error('that half has none of these layouts');
  const [actions, seed, bare] = [given.count('actions'), given.count('seed'), given.isSet('bare')];
  const [[, isShown]] = given.pick('show', SHOWN);
  const jobs = Math.min(given.count('jobs'), actions);

  // One after another, so that only the first compiles the components.
  const workers = [];
  for (let job = 0; job < jobs; job++) {
    const [site, proxy] = [await Site.start(), await startProxy()];
    await site.open(proxy);
    workers.push({ site, proxy });
  }

  /** @type {Result[]} */
  const results = [];
  const start = performance.now();
  await Promise.all(
    workers.map(async ({ site, proxy }, job) => {
      for (let at = job, done = 0; at < actions; at += jobs, done++) {
        if (done > 0 && done % TRIALS_PER_DOCUMENT === 0) await site.open(proxy);
        const result = await new Trial(
          plan(seed + at * SEED_STEP, layouts, bare),
          proxy,
          site,
        ).run();
        results.push(result);
        if (isShown(result)) console.error(account(result, bare ? ' --bare' : ''));
        if (results.length % 500 === 0) console.error(`${results.length}/${actions}`);
      }
    }),
  );
  const ms = performance.now() - start;
  await Promise.all(workers.map(({ proxy }) => proxy.close()));

  summarise(report, results);
  report.paragraph(`The trials took ${number(ms / 1000)} s, or ${number(ms / actions)} ms each.`);
});
