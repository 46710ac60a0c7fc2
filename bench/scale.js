// Whether cost grows no faster than the work, at ten times the page, the history and the sessions.

import { benchmark, number } from './lib/report.js';
import { FACTOR } from './scale/compare.js';
import { history } from './scale/history.js';
import { pages } from './scale/pages.js';
import { sessions } from './scale/sessions.js';

const PARTS = { pages, history, sessions };

/** Room for noise, a logarithm and the processor's caches. Growth of the next order gives 10. */
const TOLERANCE = 1.5;

const OPTIONS = { parts: { help: 'which parts to run', default: Object.keys(PARTS).join(',') } };

await benchmark('scale', OPTIONS, async (report, options) => {
  for (const [name, measure] of options.pick('parts', PARTS)) {
    console.error(`Measuring ${name}`);
    const { unit, usual, rows } = await measure();
    const ratios = rows.map((row) => row.tenfold / row.usual);
    const worst = Math.max(...rows.map(({ work }, at) => ratios[at] / work));
    report.atMost(`\`${name}\`: growth in cost over growth in work, worst row`, worst, TOLERANCE, {
      digits: 2,
    });
    report.table(
      [
        `\`${name}\`, median ms`,
        ...[usual, usual * FACTOR].map((size) => `${number(size)} ${unit}`),
        'Ratio',
        'Limit',
      ],
      rows.map((row, at) => [
        row.label,
        ...[row.usual, row.tenfold, ratios[at]].map((figure) => number(figure, 2)),
        String(row.work * TOLERANCE),
      ]),
    );
  }
});
