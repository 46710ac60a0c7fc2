// One proxy for the test file that imports this, and a server for its pages. PWPROXY_BIN names the binary.

import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { text as bodyOf } from 'node:stream/consumers';
import { after } from 'node:test';

import { undoAll } from '../../bench/lib/cleanup.js';
import { serve } from '../../bench/lib/http.js';
import { startProxy } from '../../bench/lib/servers.js';
import { fits, has, lacks } from '../support/checks.mjs';

export { has, lacks } from '../support/checks.mjs';

const PAGE_TIMEOUT_MS = 30_000;

/** Gives a page `$` and `note`, and lets `inPage` run code in it. A frame's notes go to the top page. */
const prelude = (path) => `<!doctype html><script>
  const $ = (selector) => document.querySelector(selector);
  const notes = [];
  const note = (what) => void (top === self ? notes.push(what) : top.postMessage(what, '*'));
  addEventListener('message', ({ data }) => note(data));
  if (top === self) new EventSource('/orders${path}').onmessage = async ({ data }) => {
    const answer = await (async () => (0, eval)(JSON.parse(data)))().then((value) => ({ value }), (error) => ({ error: String(error) }));
    fetch('/answer', { method: 'POST', body: JSON.stringify(answer) });
  };
</script>`;

const files = new Map();
const listeners = new Map();
const events = new EventEmitter();
let opened;

const origin = await serve(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
  if (pathname === '/answer') {
    events.emit('answer', JSON.parse(await bodyOf(request)));
    response.end();
  } else if (pathname.startsWith('/orders/')) {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    listeners.set(pathname.slice('/orders'.length), response);
    events.emit('listener');
  } else {
    const { body, headers } = files.get(pathname) ?? {};
    setTimeout(() => response.writeHead(200, headers).end(body), Number(searchParams.get('delay')));
  }
});

// The largest pages come near the default limit on a loaded machine.
export const proxy = await startProxy({ env: { MCP_TIMEOUT_SECONDS: '170' } });

after(async () => {
  await proxy.close();
  undoAll();
});

/** Serves a body as it is, and returns its URL. `?delay=MS` holds the answer back. */
export function file(body, type, headers = {}) {
  const path = `/${files.size}`;
  files.set(path, { body, headers: { 'content-type': type, ...headers } });
  return origin + path;
}

/** Serves a page, and returns its URL. */
export const page = (html) => file(prelude(`/${files.size}`) + html, 'text/html; charset=utf-8');

/** The same URL on another site, whose frames get a process of their own. */
export const crossSite = (url) => url.replace('127.0.0.1', 'localhost');

/** Opens a new page, and returns its first view. */
export function open(html, more = {}) {
  const url = page(html);
  opened = new URL(url).pathname;
  return call('navigate', { url, ...more });
}

/** Runs code in the page that was opened last, without pwproxy: the agent is told nothing of it. */
export async function inPage(code) {
  const signal = AbortSignal.timeout(PAGE_TIMEOUT_MS);
  while (!listeners.has(opened)) await once(events, 'listener', { signal });
  listeners.get(opened).write(`data: ${JSON.stringify(code)}\n\n`);
  const [{ value, error }] = await once(events, 'answer', { signal });
  assert.equal(error, undefined);
  return value;
}

/** Checks all that the page has noted. */
export async function assertNotes(expected, reply = '') {
  const notes = await inPage('notes');
  assert.deepEqual(
    notes,
    expected,
    `The page noted ${JSON.stringify(notes)}, not ${JSON.stringify(expected)}.\n${reply}`,
  );
}

/** Calls a tool, named without its `browser_`. */
export const attempt = (tool, args) =>
  proxy.call(/^(get|create|resume)_/.test(tool) ? tool : `browser_${tool}`, args);

/** The text of a call that must succeed. */
export async function call(tool, args) {
  const { text, isError } = await attempt(tool, args);
  assert.ok(!isError, `${tool} ${JSON.stringify(args)} failed:\n${text}`);
  return withoutId(text);
}

/** The text of a call that must fail, in words that are not Playwright's internals. */
export async function refused(tool, args) {
  const { text, isError } = await attempt(tool, args);
  assert.ok(isError, `${tool} ${JSON.stringify(args)} succeeded:\n${text}`);
  lacks(text, /_raceAgainstModalStates|locator\.\w+:|Call log|aria-ref=|panicked/);
  return withoutId(text);
}

/** An id is random, so it could hold the digits that a test looks for. */
const withoutId = (text) => text.replace(/^ref_id: .*\n?/, '');

export const click = (target, more) => call('click', { target, ...more });
export const search = (words) => call('get_content', { search_for: words });

/** The first line that fits. */
export function lineOf(text, pattern) {
  return (
    text.split('\n').find((line) => fits(line, pattern)) ?? assert.fail(`No line fits ${pattern} in:\n${text}`)
  );
}

/** The refs of the lines that fit. */
export function refsOf(text, pattern) {
  const lines = text.split('\n').filter((line) => fits(line, pattern));
  return lines.flatMap((line) => /\[ref=(e\d+)\]/.exec(line)?.[1] ?? []);
}

/** The first of those. */
export function refOf(text, pattern) {
  return refsOf(text, pattern)[0] ?? assert.fail(`No line with a ref fits ${pattern} in:\n${text}`);
}

/** Joins what `make` gives for 1 to `count`. */
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1)).join('');

export const batch = (...steps) => ({
  steps: steps.map(([tool, args]) => ({ tool: `browser_${tool}`, arguments: args })),
});

/** A pane of 30 px rows, of which only those in view are in the document. */
export const virtualList = (rows, attributes = '') => `
  <div id=pane aria-label=Parcels ${attributes} style="height: 300px; overflow: auto">
    <div id=rows style="height: ${rows * 30}px; position: relative"></div>
  </div>
  <script>
    (pane.onscroll = () => {
      const first = Math.floor(pane.scrollTop / 30) + 1;
      rows.innerHTML = Array.from({ length: Math.min(11, ${rows} - first + 1) }, (_, index) => first + index).map((n) =>
        '<div ${attributes && 'role=row'} style="position: absolute; height: 30px; top: ' + (n - 1) * 30 + 'px">' +
        '<span ${attributes && 'role=gridcell'}>Parcel ' + n + ' sent <button onclick="note(' + n + ')">Track</button></span></div>').join('');
    })();
  </script>`;

/** Rows whose nodes stay where they are when `fill` gives them other records. */
export const PEOPLE = `<ul>${times(3, () => '<li><span></span> <button>Delete</button>')}</ul><script>
  const fill = (names) => document.querySelectorAll('li').forEach((row, index) => {
    row.firstChild.textContent = names[index];
    for (const type of ['onpointerdown', 'onclick']) row.querySelector('button')[type] = () => notes.includes(names[index]) || note(names[index]);
  });
  fill(['Ann', 'Bob', 'Cy']);
</script>`;

/** The click must be refused, and nothing may reach the page. */
export async function assertRefused(target) {
  const reply = await attempt('click', { target });
  await assertNotes([], reply.text);
  assert.ok(reply.isError, reply.text);
  has(reply.text, 'Nothing was done');
  return reply.text;
}
