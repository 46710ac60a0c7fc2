// What network rules add to the load of a page with 100 resources.

import fs from 'node:fs';
import path from 'node:path';

import { scratchFolder } from './lib/cleanup.js';
import { serve } from './lib/http.js';
import { benchmark, number } from './lib/report.js';
import { chainWithGuard, startProxy } from './lib/servers.js';
import { interleave, median } from './lib/statistics.js';

const RESOURCES = 100;
const WARM_UP_LOADS = 5;
const PADDING = ' '.repeat(5000);

/** @type {Record<string, {type: string, body: string, tag: (url: string) => string}>} */
const KINDS = {
  js: {
    type: 'text/javascript',
    body: 'self.count = 1;',
    tag: (url) => `<script defer src="${url}"></script>`,
  },
  css: {
    type: 'text/css',
    body: 'p { margin: 1px }',
    tag: (url) => `<link rel=stylesheet href="${url}">`,
  },
  svg: {
    type: 'image/svg+xml',
    body: '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>',
    tag: (url) => `<img alt="" src="${url}">`,
  },
};

/** @type {Record<string, string | undefined>} */
const CONFIGS = {
  'No guard': undefined,
  '`allow_origins`': 'allow_origins = ["127.0.0.1"]',
  '`allow_origins` and `read_only`': 'allow_origins = ["127.0.0.1"]\nread_only = true',
  '`allow_origins`, and POSTs held':
    'allow_origins = ["127.0.0.1"]\nconfirm_requests = ["POST /orders/*"]',
  'A path held for GET too': 'allow_origins = ["127.0.0.1"]\nconfirm_requests = ["* /admin/*"]',
};

const OPTIONS = { rounds: { help: 'loads with each config', default: '40' } };

await benchmark('policy', OPTIONS, async (report, options) => {
  let served = 0;
  const origin = await serve((request, response) => {
    const kind = KINDS[path.extname(request.url ?? '').slice(1)];
    const extensions = ['js', 'css', 'svg', 'svg'];
    const tag = (/** @type {unknown} */ _, /** @type {number} */ index) =>
      KINDS[extensions[index % 4]].tag(`/${index}.${extensions[index % 4]}`);
    served += Number(Boolean(kind));
    response.writeHead(200, {
      'content-type': kind?.type ?? 'text/html',
      'cache-control': 'no-store',
    });
    response.end(
      kind
        ? kind.body + PADDING
        : `<h1>Shop</h1>${Array.from({ length: RESOURCES }, tag).join('')}`,
    );
  });

  /** @type {Record<string, () => Promise<number>>} */
  const loads = {};
  for (const [name, config] of Object.entries(CONFIGS)) {
    const file = path.join(scratchFolder(), 'pipeline.toml');
    fs.writeFileSync(file, chainWithGuard(config));
    const proxy = await startProxy({ flags: ['--pipeline', file] });
    const load = async () => {
      await proxy.mustCall('browser_navigate', { url: 'about:blank' });
      await new Promise((resolve) => setTimeout(resolve, 300));
      served = 0;
      const { ms } = await proxy.mustCall('browser_navigate', { url: origin });
      if (served !== RESOURCES) throw new Error(`${served} resources were loaded`);
      await new Promise((resolve) => setTimeout(resolve, 200));
      return ms;
    };
    for (let count = 0; count < WARM_UP_LOADS; count++) await load();
    loads[name] = load;
  }

  const medians = Object.values(await interleave(options.count('rounds'), loads)).map(median);
  const added = medians.map((ms) => 100 * (ms / medians[0] - 1));
  report.atMost('Added by the dearest of these rules', Math.max(...added.slice(1)), 10, {
    unit: '%',
    digits: 1,
  });
  report.table(
    ['Rules', 'Median ms', 'Ratio'],
    Object.keys(CONFIGS).map((name, index) => [
      name,
      number(medians[index]),
      number(medians[index] / medians[0], 2),
    ]),
  );
});
