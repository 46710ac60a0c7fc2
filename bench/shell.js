// What driving the browser from a shell costs, beside MCP.

import { benchmark } from './lib/report.js';
import { latency } from './shell/latency.js';

const OPTIONS = { rounds: { help: 'how often to time each command', default: '100' } };

await benchmark('shell', OPTIONS, async (report, options) => {
  await latency(report, options.count('rounds'));
});
