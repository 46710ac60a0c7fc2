// Waiting for a text, for quiet, and for an application to start or finish.

import '../support/light-browser.mjs';

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { call, click, crossSite, has, inPage, lacks, open, page, refused } from './support.js';

describe('browser_wait_for', () => {
  test('`timeout` lets it wait for longer than it would', async () => {
    await open('<p>Queued</p>');
    await inPage(`setTimeout(() => ($('p').textContent = 'Export ready'), 6500)`);
    has(await call('wait_for', { text: 'Export ready', timeout: 30 }), /^\+.*Export ready/m);
  });

  test('it gives up after `timeout`, and says so', async () => {
    await open('<p>Queued</p>');
    has(await refused('wait_for', { text: 'Export ready', timeout: 0.5 }), 'Export ready', '0.5 s');
    has(await refused('wait_for', { textGone: 'Queued', timeout: 0.5 }), 'Queued', 'gone');
  });

  test('any visible match counts, and no hidden one', async () => {
    await open(
      `<p hidden>Saved</p><p hidden>Failed</p><p>Saved</p><iframe src="${crossSite(page('<p>Framed words</p>'))}"></iframe>`,
    );
    for (const text of ['Saved', 'Framed words']) has(await call('wait_for', { text, timeout: 5 }), text);
    await refused('wait_for', { text: 'Failed', timeout: 0.5 });
    await refused('wait_for', { textGone: 'Saved', timeout: 0.5 });
  });

  test('its answer for `textGone` says "gone"', async () => {
    await open('<p>Uploading</p>');
    await inPage(`setTimeout(() => $('p').remove(), 800)`);
    has(await call('wait_for', { textGone: 'Uploading' }), /Uploading.*gone/);
    assert.equal(await inPage(`$('p')`), null);
  });

  const logging = (lines) => `var count = 0, timer = setInterval(() => {
    $('ul').insertAdjacentHTML('beforeend', '<li>Step ' + ++count);
    if (count === ${lines}) clearInterval(timer);
  }, 150)`;

  test('`quiet` waits until the page has stopped changing', async () => {
    await open('<ul></ul>');
    await inPage(logging(12));
    has(await call('wait_for', { quiet: true, timeout: 20 }), 'quiet');
    assert.equal(await inPage('count'), 12);
  });

  test('`quiet` says when the page did not stop', async () => {
    await open('<ul></ul>');
    await inPage(logging(Infinity));
    has(await refused('wait_for', { quiet: true, timeout: 1.5 }), /not .*quiet/);
  });

  test('bad arguments are refused', async () => {
    await open('<p>Here</p>');
    for (const timeout of [-1, 1e9, 'soon']) has(await refused('wait_for', { text: 'Here', timeout }), 'timeout');
    has(await refused('wait_for', { quiet: 'very' }), 'quiet');
    has(await refused('wait_for', {}), 'text');
  });
});

describe('an application that is still starting or working', () => {
  // A worker's timer cannot be watched from the page, so only what the page shows says that it is at work.
  const LATER = `<script>
    const later = (then) => (new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(0), 1500)']))).onmessage = then);
  </script><style>@keyframes turn { to { rotate: 1turn } } .spinner { width: 30px; height: 30px; border: 3px dotted; animation: turn 1s infinite }</style>`;
  const SIGNS = {
    'a spinner': '<div class=spinner></div>',
    'aria-busy': '<div aria-busy=true>Report</div>',
    'a progress bar': '<progress></progress>',
  };

  for (const [sign, html] of Object.entries({ 'an empty shell': '', ...SIGNS })) {
    test(`${sign} at the start is waited for`, async () => {
      has(
        await open(
          `${LATER}<div id=app>${html}</div><script>later(() => (app.innerHTML = '<button>Compose</button>'))</script>`,
        ),
        'button "Compose"',
      );
    });
  }

  for (const [sign, html] of Object.entries(SIGNS)) {
    test(`${sign} that an action brought up is waited for`, async () => {
      await open(
        `${LATER}<button onclick="out.innerHTML = '${html}'; later(() => (out.innerHTML = 'Total: 4711'))">Run</button><div id=out></div>`,
      );
      const reply = await click('button "Run"');
      has(reply, 'Total: 4711');
      lacks(reply, /still busy/);
    });
  }

  test('the reply says so if it is still at it', async () => {
    await open(`${LATER}<button onclick="out.innerHTML = '${SIGNS['a spinner']}'">Run</button><div id=out></div>`);
    has(await click('button "Run"'), /still/, 'browser_wait_for');
  });

  test('a bar that shows a quota is no sign of work', async () => {
    const view = await open(
      `<h1>Drive</h1><progress aria-label=Quota value=3 max=10></progress><button onclick="note('new')">New</button>`,
    );
    lacks(view + (await click('button "New"')), /still/);
  });
});
