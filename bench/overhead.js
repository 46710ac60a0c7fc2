// What pwproxy adds in time and memory to a direct connection.

import { benchmark } from './lib/report.js';
import { latency } from './overhead/latency.js';
import { memory } from './overhead/memory.js';
import { scaling } from './overhead/scaling.js';
import { start } from './overhead/start.js';

const PARTS = { latency, memory, start, scaling };

const OPTIONS = {
  parts: { help: 'which parts to run', default: Object.keys(PARTS).join(',') },
  effort: { help: 'the share of the usual rounds to run, in percent', default: '100' },
};

await benchmark('overhead', OPTIONS, async (report, options) => {
  const effort = options.count('effort');
  for (const [name, measure] of options.pick('parts', PARTS)) {
    console.error(`Measuring ${name}`);
    await measure(report, (rounds) => Math.ceil((rounds * effort) / 100));
  }
});
