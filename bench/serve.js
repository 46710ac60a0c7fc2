// What `pwproxy serve` holds up under: many calls and many sleeping sessions.

import { benchmark } from './lib/report.js';
import { hibernated } from './serve/sessions.js';
import { throughput } from './serve/throughput.js';

const PARTS = { throughput, hibernated };

const OPTIONS = { parts: { help: 'which parts to run', default: Object.keys(PARTS).join(',') } };

await benchmark('serve', OPTIONS, async (report, options) => {
  for (const [name, measure] of options.pick('parts', PARTS)) {
    console.error(`Measuring ${name}`);
    await measure(report);
  }
});
