// Puts the trials' results into words and tables.

import { number } from '../lib/report.js';
import { HALVES } from './layouts.js';

/** @typedef {import('./trial.js').Result} Result */

/** @type {Record<string, (result: Result) => boolean>} */
const COLUMNS = {
  Actions: () => true,
  Right: ({ outcome }) => outcome === 'right',
  'Healed or followed': ({ outcome, healed }) => outcome === 'right' && healed,
  Refused: ({ outcome }) => outcome === 'refused',
  'Refused, record still there': ({ outcome, present }) => outcome === 'refused' && present,
  'Good refs refused': ({ outcome, good }) => outcome === 'refused' && good,
  Wrong: ({ outcome }) => outcome === 'wrong',
};

/** @type {Record<string, (plan: Result['plan']) => string>} */
const BREAKDOWNS = {
  Layout: ({ layout }) => `${layout.half} half: ${layout.name}`,
  Change: ({ change }) => change,
  Nodes: ({ framework, nodes }) => `${framework}, ${nodes}`,
  Call: ({ by, batch, wait }) =>
    `by ${by}${batch ? ', in a batch' : ''}${wait ? ', kept waiting' : ''}`,
  Ticker: ({ ticker, seenTicking }) =>
    ticker === 'none' ? ticker : `${ticker} the subject, ${seenTicking ? '' : 'not '}seen to move`,
};

/**
 * @param {import('../lib/report.js').Report} report
 * @param {Result[]} results
 */
export function summarise(report, results) {
  for (const half of HALVES) {
    const own = results.filter(({ plan }) => plan.layout.half === half);
    if (own.length === 0) continue;
    const wrong = own.filter(COLUMNS.Wrong).length;
    report.atMost(`Wrong, of ${number(own.length)} actions in the ${half} half`, wrong, 0);
    const good = own.filter((result) => result.good).length;
    const refused = own.filter(COLUMNS['Good refs refused']).length;
    const percent = (100 * refused) / Math.max(good, 1);
    const what = `Good refs refused, of ${number(good)} in the ${half} half`;
    report.check(what, `${refused} (${number(percent, 2)}%)`, 'under 1%', percent < 1);
  }
  const unread = results.filter(({ outcome }) => outcome === 'unread').length;
  report.atMost('Controls that could not be found in a reply', unread, 0);

  for (const [title, groupOf] of Object.entries(BREAKDOWNS)) {
    const groups = [...new Set(results.map(({ plan }) => groupOf(plan)))].sort();
    const rows = groups.map((group) => {
      const own = results.filter(({ plan }) => groupOf(plan) === group);
      return [group, ...Object.values(COLUMNS).map((fits) => number(own.filter(fits).length))];
    });
    report.table([title, ...Object.keys(COLUMNS)], rows);
  }
}

/**
 * @param {Result} result
 * @param {string} flags Those that the repeat needs too.
 */
export function account({ plan, outcome, good, log }, flags) {
  const { layout, framework, nodes, change, wait, seed } = plan;
  const when = wait ? ` at ${wait.changeMs} ms, ${wait.cover} until ${wait.uncoverMs} ms` : '';
  return [
    `${outcome.toUpperCase()}${good ? ' (a good ref)' : ''}: ` +
      `${layout.name}, ${framework}, nodes ${nodes}, change: ${change}${when}`,
    `node bench/records.js --layouts ${layout.name} --seed ${seed} --actions 1${flags}`,
    ...log,
    '',
  ].join('\n');
}
