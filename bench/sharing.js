// What a session costs when it shares a warm browser, beside Playwright MCP's own first page.

import { benchmark } from './lib/report.js';
import { crowd } from './sharing/crowd.js';
import { firstPages } from './sharing/first-pages.js';

const PARTS = { 'first-pages': firstPages, crowd };

const OPTIONS = { parts: { help: 'which parts to run', default: Object.keys(PARTS).join(',') } };

await benchmark('sharing', OPTIONS, async (report, options) => {
  for (const [name, measure] of options.pick('parts', PARTS)) {
    console.error(`Measuring ${name}`);
    await measure(report);
  }
});
