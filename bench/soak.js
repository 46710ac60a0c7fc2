// Whether memory, descriptors, processes and files level off over a long run.

import { benchmark, number } from './lib/report.js';
import { standingIn } from './lib/stand-in.js';
import { GAUGES, judge } from './soak/levels.js';
import { MAX_SESSIONS, soak } from './soak/run.js';
import { serveOrders } from './soak/site.js';

const STAND_IN = new URL('soak/stand-in.js', import.meta.url);

const PARTS = {
  scripted: {
    calls: 100_000,
    roundsPerSample: 10,
    hasBrowser: false,
    env: { PWPROXY_RETENTION_MB: '16', ...standingIn(STAND_IN) },
  },
  chromium: {
    calls: 2000,
    roundsPerSample: 1,
    hasBrowser: true,
    env: { PWPROXY_RETENTION_MB: '1' },
  },
};

const OPTIONS = {
  parts: { help: 'which parts to run', default: Object.keys(PARTS).join(',') },
  effort: { help: 'the share of the usual calls to make, in percent', default: '100' },
};

await benchmark('soak', OPTIONS, async (report, options) => {
  if (process.platform !== 'linux') throw new Error('the soak reads /proc, so it needs Linux');
  const [effort, origin] = [options.count('effort'), await serveOrders()];
  for (const [name, plan] of options.pick('parts', PARTS)) {
    console.error(
      `Measuring ${name}\n${['Calls', ...GAUGES.map(({ label }) => label)].join('\t')}`,
    );
    describe(report, name, await soak({ ...plan, origin, calls: (plan.calls * effort) / 100 }));
  }
});

/**
 * @param {import('./lib/report.js').Report} report
 * @param {string} name
 * @param {Awaited<ReturnType<typeof soak>>} outcome
 */
function describe(report, name, outcome) {
  const { stretches, calls, reloads, kills, sessions } = outcome;
  let growing = 0;
  const rows = GAUGES.map((gauge, at) => {
    const cells = Object.values(stretches).map((samples) => {
      const { thirds, isLevel } = judge(
        gauge,
        samples.map((readings) => readings[at]),
      );
      const shown = thirds.map((level) => number(level, gauge.percent ? 1 : 0)).join(' → ');
      growing += Number(!isLevel);
      return isLevel ? shown : `**${shown}**`;
    });
    const allowed = [gauge.percent && `${gauge.percent}%`, gauge.more].filter(Boolean);
    return [gauge.label, ...cells, allowed.join(' + ')];
  });

  const reached = outcome.wasPruned && sessions >= MAX_SESSIONS;
  report.atMost(`\`${name}\`: wrong replies, of ${number(calls)}`, outcome.wrongReplies, 0);
  report.atMost(`\`${name}\`: levels that grow, of ${2 * GAUGES.length}`, growing, 0);
  report.check(
    `\`${name}\`: history pruned, and sessions let go`,
    reached ? 'yes' : 'no',
    'yes',
    reached,
  );
  report.atMost(`\`${name}\`: processes left`, outcome.processesLeft, 0);
  report.atMost(`\`${name}\`: temporary folders left`, outcome.foldersLeft, 0);
  const disturbed = `${reloads} reloads, ${kills} kills, ${sessions} new sessions`;
  report.table([`\`${name}\`, by thirds`, disturbed, 'Calm', 'May grow by'], rows);
}
