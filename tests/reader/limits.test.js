// Pages that are too large, too deep, restless or hostile: a reply in budget, and a page that can still be used.

import '../support/light-browser.mjs';

import assert from 'node:assert/strict';
import { test } from 'node:test';

import {
  assertNotes,
  attempt,
  call,
  click,
  has,
  inPage,
  lacks,
  open,
  page,
  refOf,
  search,
  times,
} from './support.js';

/** The defaults of `shrink`. */
const MAX_BYTES = 8000;
const MAX_LINES = 200;

const CONTROLS = `<header><button onclick="note('pressed'); shown.data = 'Pressed once'">Press</button><p>Idle</p></header>
  <script>const shown = $('header p').firstChild</script>`;

function inBudget(reply) {
  assert.ok(
    Buffer.byteLength(reply) <= MAX_BYTES && reply.split('\n').length <= MAX_LINES,
    `Over the budget:\n${reply.slice(0, 2000)}`,
  );
  lacks(reply, /could not be read|timed out|panicked|RangeError/i);
  return reply;
}

/** On a loaded machine, the browser's own layout can keep a page silent until it counts as stuck. */
async function openHoweverSlow(html) {
  try {
    return await open(html);
  } catch (error) {
    if (!error.message.includes('The call was given up.')) throw error;
    await inPage('document.body.offsetHeight');
    return call('snapshot');
  }
}

/** Opens a page under `CONTROLS`, which must work. */
async function openAndUse(html, opening = open) {
  const view = inBudget(await opening(CONTROLS + html));
  const change = inBudget(await click(refOf(view, 'button "Press"')));
  has(change, 'Pressed once');
  await assertNotes(['pressed'], change);
  inBudget(await call('snapshot'));
  return view;
}

/** What is sought can be pressed, or else the page is said to be cut. */
async function assertReachedOrCut(view, name) {
  const found = inBudget(await search(name));
  if (!found.includes(`button "${name}" [ref=`))
    return has(view + found, /too (many|deep)|not read|did not answer/);
  await assertNotes(['pressed', name], inBudget(await click(refOf(found, `button "${name}" [ref=`))));
}

const button = (name) => `<button onclick="note('${name}')">${name}</button>`;

test('200 frames', async () => {
  const view = await openAndUse(
    times(200, (n) => `<iframe width=120 height=50 src="${page(button(`Frame ${n}`))}"></iframe>`),
  );
  await assertReachedOrCut(view, 'Frame 200');
});

test('50,000 rows', async () => {
  const view = await openAndUse(
    `<table>${times(49_999, (n) => `<tr><td>Item ${n}<td>In stock`)}<tr><td>Item 50000<td>${button('Last')}</table>`,
    openHoweverSlow,
  );
  has(view, 'Item 1 ', /more rows|too many/);
  await assertReachedOrCut(view, 'Last');
});

for (const [name, opening] of Object.entries({
  wrappers: () => '<div>',
  'named groups': (n) => `<div role=group aria-label="Level ${n}">Text ${n}`,
})) {
  test(`400 levels of ${name}`, async () => {
    await assertReachedOrCut(
      await openAndUse(`${times(400, opening)}${button('Deepest')}${'</div>'.repeat(400)}`),
      'Deepest',
    );
  });
}

test('a page that mutates without pause', async () => {
  const view = await open(`${CONTROLS}<main><ul></ul></main><script>
    const { port1, port2 } = new MessageChannel();
    let count = 0;
    port1.onmessage = () => {
      $('ul').insertAdjacentHTML('beforeend', '<li>Event ' + ++count + ' <a href=#>Open</a>');
      if (count > 50) $('li').remove();
      port2.postMessage(0);
    };
    port2.postMessage(0);
  </script>`);
  // The list may have to be seen moving first.
  const target = refOf(inBudget(view), 'button "Press"');
  const first = await attempt('click', { target });
  inBudget(first.text);
  const change = first.isError ? inBudget(await click(target)) : first.text;
  await assertNotes(['pressed'], change);
  has(change, 'Pressed once');
  has(inBudget(await call('snapshot')), 'Event');
});

test("a page that replaces the DOM's prototypes", async () => {
  const view = await openAndUse(`<p>True words</p><span class=star>Mark it</span><script>
    $('.star').addEventListener('click', () => note('star'));
    const broken = () => { throw new Error('Replaced') };
    for (const [owner, names] of [
      [Element.prototype, ['getAttribute', 'getBoundingClientRect', 'querySelectorAll', 'matches', 'closest', 'attachShadow', 'checkVisibility']],
      [Document.prototype, ['querySelectorAll', 'createTreeWalker', 'elementFromPoint', 'createElement']],
      [EventTarget.prototype, ['addEventListener', 'dispatchEvent']],
      [window, ['getComputedStyle', 'MutationObserver', 'WeakMap', 'requestAnimationFrame']],
    ]) for (const name of names) owner[name] = broken;
    for (const [name, value] of [['textContent', 'False words'], ['childNodes', []], ['firstChild', null]]) {
      Object.defineProperty(Node.prototype, name, { get: () => value });
    }
  </script>`);
  has(view, 'True words');
  lacks(view, 'False words');
  await assertNotes(['pressed', 'star'], await click(refOf(view, 'Mark it')));
});

test("fields and images whose names shadow the DOM's own properties", async () => {
  const names = [
    'children',
    'childNodes',
    'firstChild',
    'parentNode',
    'getAttribute',
    'localName',
    'matches',
    'body',
    'documentElement',
    'activeElement',
  ];
  const view =
    await openAndUse(`<form onsubmit="note('sent'); return false">${names.map((name) => `<input name=${name} aria-label=${name}>`).join('')}
    <button>Send</button></form>${names.map((name) => `<img name=${name} alt="">`).join('')}`);
  await assertNotes(['pressed', 'sent'], await click(refOf(view, 'button "Send"')));
});

test('a text and a name of 5 MB each', async () => {
  await openAndUse(`<p>${'word '.repeat(1e6)}</p><button aria-label="${'x'.repeat(5e6)}">Long</button>`);
});

test('an ordinary page after them all', async () => {
  has(await openAndUse('<p>Plain again</p>'), 'Plain again');
});
