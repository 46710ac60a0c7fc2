// An action that fails says what to do next.

import '../support/light-browser.mjs';

import { test } from 'node:test';

import {
  assertNotes,
  attempt,
  click,
  has,
  inPage,
  lacks,
  lineOf,
  open,
  page,
  PEOPLE,
  refOf,
  refused,
  search,
} from './support.js';

for (const [cover, style] of Object.entries({
  tour: 'inset: 0; padding: 200px',
  banner: 'inset: 0 0 auto; height: 120px',
})) {
  test(`a button under a ${cover}: one line names the cover and its controls`, async () => {
    await open(`<button onclick="note('buy')">Buy</button><div style="position: fixed; ${style}; background: wheat">
      <p>Welcome aboard</p><button onclick="note('more')">More</button><button onclick="this.parentNode.remove()">Skip</button></div>`);
    const line = lineOf(await refused('click', { target: 'button "Buy"' }), 'covered by');
    has(line, 'Welcome aboard', /"More" \[ref=/, /"Skip" \[ref=/);
    await click(/"Skip" \[ref=(e\d+)/.exec(line)[1]);
    await assertNotes(['buy'], await click('button "Buy"'));
  });
}

test('a frame under a cover', async () => {
  await open(`<iframe src="${page(`<button onclick="note('buy')">Buy</button>`)}"></iframe>
    <div style="position: fixed; inset: 0; padding: 200px; background: wheat"><button>Skip</button></div>`);
  const reply = await refused('click', { target: refOf(await search('Buy'), 'button "Buy"') });
  has(reply, /covered by.*"Skip" \[ref=/);
  await assertNotes([], reply);
});

test('a button that is only partly covered is pressed', async () => {
  await open(`<button style="width: 300px" onclick="note('buy')">Buy</button>
    <div style="position: fixed; inset: 0 auto 0 0; width: 220px; background: wheat" onclick="note('cover')"></div>`);
  await assertNotes(['buy'], await click('button "Buy"'));
});

test('a disabled button, and a read-only field', async () => {
  const view = await open(
    `<button disabled>Pay</button><button aria-disabled=true onclick="note('send')">Send</button><input aria-label=Total readonly value=4>`,
  );
  for (const name of ['Pay', 'Send'])
    has(await refused('click', { target: refOf(view, name) }), new RegExp(`"${name}".*is disabled`));
  has(await refused('type', { target: refOf(view, 'Total'), text: '5' }), 'read-only');
  await assertNotes([]);
});

test('a button that is enabled a moment later is pressed', async () => {
  const view = await open(`<button disabled onclick="note('pay')">Pay</button>`);
  await inPage(`setTimeout(() => ($('button').disabled = false), 300)`);
  await assertNotes(['pay'], await click(refOf(view, 'Pay')));
});

for (const target of ['li button', 'button "Delete"', "getByRole('button')"]) {
  test(`${target} fits several elements: the candidates have refs`, async () => {
    await open(PEOPLE);
    const reply = await refused('click', { target });
    await assertNotes([], reply);
    await assertNotes(['Bob'], await click(refOf(reply, 'Bob')));
  });
}

test("a timeout is told without Playwright's internals", async () => {
  await open(`<style>@keyframes slide { to { margin-left: 600px } }</style>
    <button id=hidden hidden>Hidden</button><button style="animation: slide 0.3s infinite linear">Runaway</button>`);
  has(await refused('click', { target: '#hidden' }), /hidden|visible/);
  has(await refused('click', { target: '#absent' }), '#absent');
  lacks(
    (await attempt('click', { target: 'button "Runaway"' })).text,
    /_raceAgainstModalStates|locator\.|Call log/,
  );
});
