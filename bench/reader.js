// How fast pwproxy reads a page, and how much of what can be operated it gives a ref.

import { benchmark } from './lib/report.js';
import { listeners } from './reader/listeners.js';
import { SIDES } from './reader/sides.js';
import { speed } from './reader/speed.js';

const PARTS = { speed, listeners };

const OPTIONS = {
  parts: { help: 'which parts to run', default: Object.keys(PARTS).join(',') },
  sides: { help: 'which tools to measure', default: Object.keys(SIDES).join(',') },
  rows: { help: 'speed: the lengths of the tables', default: '5,200,3000' },
  rounds: { help: 'speed: how often each side opens each table and clicks', default: '9' },
  breakdown: { help: "speed: show pwproxy's time by plugin" },
  pages: { help: "listeners: which of MiniWoB++'s pages", default: 'all' },
  each: { help: 'listeners: list the elements that have no ref' },
};

await benchmark('reader', OPTIONS, async (report, options) => {
  for (const [name, measure] of options.pick('parts', PARTS)) {
    console.error(`Measuring ${name}`);
    await measure(report, options);
  }
});
