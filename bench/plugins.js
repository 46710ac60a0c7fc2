// How fast the chain reloads, and what a plugin costs.

import { benchmark } from './lib/report.js';
import { newComponent } from './plugins/new-component.js';
import { passThrough } from './plugins/pass-through.js';
import { reloads } from './plugins/reloads.js';

const PARTS = { reloads, 'new-component': newComponent, 'pass-through': passThrough };

const OPTIONS = {
  parts: { help: 'which parts to run', default: Object.keys(PARTS).join(',') },
  reloads: { help: 'how many reloads', default: '1000' },
};

await benchmark('plugins', OPTIONS, async (report, options) => {
  for (const [name, measure] of options.pick('parts', PARTS)) {
    console.error(`Measuring ${name}`);
    await measure(report, options);
  }
});
