// The share of MiniWoB++'s elements with a pointer or click listener that have a ref.

import { miniWob, STILL_EPISODE } from '../apps/miniwob.js';
import { number } from '../lib/report.js';
import { startProxy } from '../lib/servers.js';
import { listListening, placeOf } from './listening.js';
import { behindReplies, freshLook, wholeContent } from './looks.js';
import { SIDES, startRelease, startTunedUpstream } from './sides.js';

/** @typedef {import('../lib/mcp.js').McpClient} McpClient */
/** @typedef {Record<string, string>} Views What a side shows of a page, by the view's name. */
/** @typedef {import('./listening.js').Listening & {page: string, hasRef: boolean}} Counted */

const TARGET_PERCENT = 98;
const [COMPACT, FULL] = ['`get_content`', '`view="full"`'];

/** @type {(client: McpClient) => Promise<Views>} */
async function proxyViews(client) {
  const ref_id = await freshLook(client);
  return {
    [COMPACT]: await wholeContent(client, { ref_id }),
    [FULL]: await wholeContent(client, { ref_id, view: 'full' }),
  };
}

/** @type {(client: McpClient) => Promise<Views>} */
async function upstreamViews(client) {
  return { '`browser_snapshot`': (await client.mustCall('browser_snapshot')).text };
}

/** @type {Record<string, {start: () => Promise<McpClient>, look: typeof proxyViews}>} */
const READERS = {
  pwproxy: { start: startProxy, look: proxyViews },
  '0.1.0': { start: startRelease, look: proxyViews },
  upstream: { start: startTunedUpstream, look: upstreamViews },
};

/**
 * The places in the page's list that a view's refs name. Each ref costs a call, so none is tried
 * twice, and none once the whole list is named.
 * @param {McpClient} client
 * @param {string} view
 * @param {number} listed
 * @param {Map<string, Awaited<ReturnType<typeof placeOf>>>} tried
 */
async function namedBy(client, view, listed, tried) {
  const refs = [...view.matchAll(/\[ref=(\w+)\]/g)].map(([, ref]) => ref);
  const named = new Set();
  for (const ref of [...refs.filter((known) => tried.has(known)), ...refs]) {
    if (named.size === listed) break;
    const place = tried.get(ref) ?? (await placeOf(client, ref));
    tried.set(ref, place);
    if (typeof place === 'number') named.add(place);
  }
  return named;
}

/**
 * @param {(typeof READERS)[string]} reader
 * @param {[string, string][]} pages Names and URLs.
 */
async function count({ start, look }, pages) {
  const client = await start();
  const inServer = await behindReplies(client);
  /** @type {Record<string, Counted[]>} */
  const byView = {};
  const refused = [];
  for (const [page, url] of pages) {
    await client.mustCall('browser_navigate', { url });
    await client.mustCall('browser_evaluate', { function: STILL_EPISODE });
    // The look comes first, so that the listing cannot have helped it.
    const views = await look(client);
    const listening = await inServer(listListening);
    const tried = new Map();
    for (const [name, view] of Object.entries(views)) {
      const named = await namedBy(client, view, listening.length, tried);
      const counted = listening.map((one, place) => ({ ...one, page, hasRef: named.has(place) }));
      (byView[name] ??= []).push(...counted);
    }
    for (const [ref, place] of tried) if (place === 'refused') refused.push(`${page} ${ref}`);
  }
  await client.close();
  return { byView, refused };
}

/** @param {Counted[]} elements */
const percent = (elements) => (100 * elements.filter((one) => one.hasRef).length) / elements.length;

/** @param {Counted[]} missed */
function listByPage(missed) {
  /** @type {Map<string, number>} */
  const lines = new Map();
  for (const { page, element, types } of missed) {
    const line = `- ${page}: \`${element}\` (${types.join(', ')})`;
    lines.set(line, (lines.get(line) ?? 0) + 1);
  }
  return [...lines].map(([line, times]) => (times > 1 ? `${line} × ${times}` : line)).join('\n');
}

/**
 * @param {import('../lib/report.js').Report} report
 * @param {import('../lib/report.js').Options} options
 */
export async function listeners(report, options) {
  const sides = options.pick('sides', SIDES).filter(([side]) => side in READERS);
  if (sides.length === 0) throw new Error(`listeners measures ${Object.keys(READERS).join(', ')}`);
  const all = (await miniWob()).pages;
  const pages = options.values.pages === 'all' ? Object.entries(all) : options.pick('pages', all);
  const [rows, notes] = [/** @type {string[][]} */ ([]), /** @type {string[]} */ ([])];
  for (const [side, name] of sides) {
    const { byView, refused } = await count(READERS[side], pages);
    for (const [view, elements] of Object.entries(byView)) {
      const missed = elements.filter(({ hasRef }) => !hasRef);
      const share = `${number(percent(elements), 1)}%`;
      const incomplete = new Set(missed.map(({ page }) => page)).size;
      const counts = [elements.length, elements.length - missed.length].map((n) => number(n));
      rows.push([`${name}, ${view}`, ...counts, share, number(incomplete)]);
      if (options.isSet('each') && missed.length > 0) {
        notes.push(`With no ref in ${name}, ${view}:\n\n${listByPage(missed)}`);
      }
      if (side === 'pwproxy' && view === COMPACT) {
        const what = `Elements with a listener that have a ref in ${COMPACT}`;
        report.check(what, share, `at least ${TARGET_PERCENT}%`, percent(elements) >= TARGET_PERCENT);
      }
    }
    if (refused.length > 0) notes.push(`Shown by ${name} and then refused: ${refused.join(', ')}.`);
  }
  const header = ['With a listener', 'With a ref', 'Share', 'Pages with a miss'];
  report.table([`Elements on ${pages.length} pages`, ...header], rows);
  for (const note of notes) report.paragraph(note);
}
