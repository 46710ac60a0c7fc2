// What a call would press is known beforehand, however it is named, and the call presses nothing else.

import '../support/light-browser.mjs';

import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { NO, YES, guarded, site } from './support.js';

const pressed = (what) => `fetch('/${what}'); return false`;
const { origin, sent } = await site({
  '/': `<body style="margin: 0"><button id=first accesskey=d style="width: 99px; height: 40px" onclick="${pressed('first')}"><b>Delete</b> all</button>
    <div id=wrapper style="display: inline-block"><button onclick="${pressed('wrapped')}">Delete draft</button></div>
    <label for=rest id=label>Tidy up</label><button id=rest aria-label="Delete rest" onclick="${pressed('rest')}">x</button>
    <form aria-label=Account onsubmit="${pressed('account')}"><input aria-label=Reason id=reason><button>Delete account</button></form>
    <form onsubmit="${pressed('hidden')}"><input type=submit value=Delete hidden><input aria-label=Code><button>Check</button></form>
    <form onsubmit="${pressed('search')}"><input aria-label=Words><button>Find</button></form>
    <select aria-label=Action onchange="${pressed('chosen')}"><option>None<option value=d>Delete rows</select>
    <table><tr><td>Ann<td><a href=/ann>Remove</a><tr><td>Bob<td><a href=/bob onclick="${pressed('bob')}">Remove</a></table>
    <button id=turncoat onpointerover="this.textContent = 'Delete it'" onclick="${pressed('turncoat')}">Keep it</button>
    <form onsubmit="${pressed('menu')}"><button role=menuitem>Archive</button></form>
    <button id=twice onclick="this.textContent === 'Tidy' ? (this.textContent = 'Delete for good') : fetch('/twice')">Tidy</button>
    <iframe srcdoc="<button onclick=&quot;fetch('/framed')&quot;>Delete framed</button>"></iframe>`,
  '/changing': `<h2 id=who>Ann</h2><button id=go onclick="${pressed('changed')}">Delete</button>
    <script>setInterval(async () => (who.textContent = await (await fetch('/who')).text()), 50)</script>`,
  get '/who'() {
    return shown;
  },
});
let shown = 'Ann';

const proxy = await guarded(`confirm = ['"Delete*"', 'link "Remove" in row "Ann"', 'menuitem "Archive"']`, {
  flags: ['--caps', 'vision'],
});
after(() => proxy.close());
const view = await proxy.ok('navigate', { url: origin });
const refOf = (name) => new RegExp(`"${name}".*?\\[ref=(e\\d+)`).exec(view)?.[1] ?? assert.fail(view);
const field = (target) => ({ fields: [{ target, name: target, type: 'textbox', value: 'a' }], submit: true });

const ASKED = [
  ['click', { target: refOf('Delete all') }, 'button "Delete all"'],
  ['click', { target: 'Delete all' }, 'button "Delete all"'],
  ['click', { target: '#first b' }, 'button "Delete all"'],
  ['click', { target: '#label' }, 'button "Delete rest"'],
  ['click', { target: '#wrapper' }, 'button "Delete draft"'],
  ['click', { target: 'button "Delete framed"' }, 'button "Delete framed"'],
  ['click', { target: 'a[href="/ann"]' }, `link "Remove" about "Ann Remove" to ${origin}/ann`],
  ['mouse_click_xy', { x: 50, y: 20 }, 'button "Delete all"'],
  ['drag', { startTarget: '#first', endTarget: '#first' }, 'button "Delete all"'],
  ['press_key', { target: '#first', key: 'Space' }, 'button "Delete all"'],
  ['press_key', { key: 'Alt+d' }, 'button "Delete all"'],
  ['type', { target: 'Reason', text: 'a', submit: true }, 'button "Delete account"'],
  ['type', { target: 'Reason', text: 'a\n', slowly: true }, 'button "Delete account"'],
  ['type', { target: 'Code', text: 'a', submit: true }, 'button "Delete"'],
  ['fill_form', field('Reason'), 'button "Delete account"'],
  ['select_option', { target: 'Action', values: ['D'] }, 'option "Delete rows"'],
  ['click', { target: 'Archive' }, 'menuitem "Archive"'],
  [
    'batch',
    {
      steps: [
        { tool: 'browser_click', arguments: { target: '#reason' } },
        { tool: 'browser_press_key', arguments: { key: 'Enter' } },
      ],
    },
    'button "Delete account"',
  ],
  ['evaluate', { function: '() => first.click()' }, 'first.click()'],
  ['navigate', { url: 'javascript:first.click()' }, 'first.click()'],
  ['press_key', { key: 'Tab+Enter' }, 'not known beforehand'],
  ['mouse_down', {}, 'not known beforehand'],
];

for (const [tool, given, expected] of ASKED)
  test(`${tool} ${JSON.stringify(given)} needs a yes`, async () => {
    proxy.questions = [];
    assert.match(await proxy.refused(tool, given), /The user said no/);
    assert.equal(proxy.questions.length, 1);
    assert.ok(proxy.questions[0].includes(expected), proxy.questions[0]);
    assert.deepEqual(sent, []);
  });

test('all else goes through unasked, and a bad target is refused as ever', async () => {
  proxy.questions = [];
  await proxy.ok('type', { target: 'Reason', text: 'two words' });
  await proxy.ok('type', { target: 'Words', text: 'a', submit: true });
  await proxy.ok('press_key', { key: 'Enter' });
  await proxy.ok('press_key', { target: '#reason', key: 'Tab' });
  await proxy.ok('press_key', { key: 'Escape' });
  await proxy.ok('fill_form', field('Words'));
  await proxy.ok('click', { target: 'link "Remove" in row "Bob"' });
  assert.match(await proxy.refused('click', { target: 'button "Absent"' }), /No element is/);
  assert.match(await proxy.refused('click', { target: '#absent' }), /matched nothing/);
  assert.deepEqual(proxy.questions, []);
  assert.deepEqual(sent.splice(0), ['GET /search', 'GET /search', 'GET /search', 'GET /bob']);
});

test('a button that turns into another under the pointer is not pressed', async () => {
  assert.match(await proxy.refused('click', { target: '#turncoat' }), /other than what the policy checked/);
  assert.match(await proxy.refused('click', { target: '#twice', doubleClick: true }), /the rest was held back/);
  assert.deepEqual(sent, []);
});

test('a yes presses once, and only what it was about', async () => {
  proxy.answer = () => YES;
  await proxy.ok('type', { target: 'Reason', text: 'a', submit: true });
  await proxy.ok('mouse_click_xy', { x: 50, y: 20 });
  await proxy.ok('select_option', { target: 'Action', values: ['d'] });
  assert.deepEqual(sent.splice(0), ['GET /account', 'GET /first', 'GET /chosen']);

  await proxy.ok('navigate', { url: `${origin}/changing` });
  proxy.answer = () => ((shown = 'Bob'), new Promise((resolve) => setTimeout(resolve, 1500, YES)));
  assert.match(await proxy.refused('click', { target: '#go' }), /The page changed while the user was asked/);
  proxy.answer = () => NO;
  assert.deepEqual(sent, []);
});

test('a guard that fails lets nothing through', async () => {
  // Its preview uses up the one call that it may make.
  const chain = (text) => text.replace('name = "guard"', 'name = "guard"\nlimits = { next_calls = 1 }');
  const failing = await guarded('confirm = ["Pay"]', { chain });
  await failing.ok('navigate', { url: origin });
  assert.match(await failing.refused('click', { target: '#first' }), /The plugin `guard` failed/);
  assert.deepEqual(sent, []);
  await failing.close();
});
