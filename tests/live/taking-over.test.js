// A person takes over a stdio proxy's browser through `pwproxy watch`.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { undoAll } from '../../bench/lib/cleanup.js';
import { newHome, proxyCommand, startProxy } from '../../bench/lib/servers.js';
import { startWatch } from '../../bench/lib/watch.js';
import { eventually, follow, has, lacks, personAt, refOf, send, site } from './support.js';

const [USER, PASSWORD, CODE, PIN, REMARK] = [
  'zoë@shop.test',
  'Correct-h0rse',
  '493817',
  '7Q42',
  'my private remark',
];

const home = newHome();
const watch = await startWatch(home);
const { origin, notes, noted } = await site({
  '/login': `<form method="post" action="/check"><input name="user" aria-label="User">
    <input name="pw" type="password" aria-label="Password"><button>Sign in</button></form>
    <script>onkeydown = ({ key }) => console.error('pressed', key);
      oninput = ({ target }) => fetch('/suggest?so_far=' + target.value)</script>`,
  '/check': ({ body }) =>
    body === String(new URLSearchParams({ user: USER, pw: PASSWORD }))
      ? '<form action="/verify"><input name="otp" aria-label="Code"><input name="n" aria-label="PIN"><button>Go</button></form>'
      : `Wrong: ${body}`,
  '/verify': ({ url, response }) => {
    if (url.search === `?otp=${CODE}&n=${PIN}`) response.setHeader('set-cookie', 'signed=in');
    return `<input aria-label="Again"><div contenteditable></div><h1>Welcome, ${USER}</h1>`;
  },
  '/account': ({ request }) =>
    `<h1>${request.headers.cookie === 'signed=in' ? 'Your orders' : 'Who are you?'}</h1>`,
  '/tools': `<button onclick="out.textContent = 'Order 2'">Next</button><button onclick="note('deleted')">Delete</button>
    <button onclick="note('answer ' + prompt('Your name?'))">Ask</button><button onclick="window.open('/popup')">Open</button>
    <p id="out">Order 1</p><div style="height: 3000px"></div><script>
    onkeyup = ({ key }) => note('up ' + key); onauxclick = () => note('button up'); onscroll = () => note('scrolled')</script>`,
  '/popup': `<button onclick="opener.eval('note(\\'popup\\')'); window.close()">Allow</button>`,
});

after(async () => {
  await watch.close();
  undoAll();
});

async function start(t, page, env) {
  const proxy = await startProxy({ home, env: { PWPROXY_LOG_LEVEL: 'debug', ...env } });
  t.after(() => proxy.close());
  const { text } = await proxy.mustCall('browser_navigate', { url: origin + page });
  const all = await follow(watch, watch.viewingKey);
  const { session_id: id } = await all.session((it) => it.url === origin + page);
  const view = await follow(watch, watch.controlKey, `session=${id}&screen=1`);
  return { proxy, text, id, all, view, person: personAt(watch, id) };
}

const ask = (proxy) => proxy.call('more_tools', { name: 'ask_person', arguments: { reason: 'Please sign in' } });

test('a person signs in, the agent goes on signed in, and nothing that was typed is kept', async (t) => {
  const { proxy, id, view, person } = await start(t, '/login');
  lacks(JSON.stringify(await proxy.listTools()), 'ask_person');
  has((await proxy.mustCall('more_tools')).text, 'ask_person({reason');
  const early = await send(watch, watch.controlKey, `/inspector/sessions/${id}/input`, { events: [] });
  assert.equal(early.status, 409);

  const asked = ask(proxy);
  await view.session((it) => it.wants_person === 'Please sign in');
  await person.takeOver();
  await view.session((it) => it.taken_over);
  await person.click(0);
  await person.type(`${USER}x`);
  await person.press('Backspace', 'Tab');
  await person.type(PASSWORD);
  await person.press('Enter');
  await view.session((it) => it.url.endsWith('/check'));
  await sleep(300);
  await person.click(0);
  await person.input({ type: 'text', text: CODE });
  await person.press('Tab');
  await person.type(PIN);
  await person.click(2);
  await view.session((it) => it.url.includes('/verify'));
  await sleep(300);
  await person.click(0);
  await person.type(PIN);
  await person.click(1);
  await person.type(REMARK);
  await person.handBack();

  const replies = [await asked];
  assert.ok(!replies[0].isError, replies[0].text);
  has(replies[0].text, 'has handed it back', 'Welcome, [redacted]');
  await view.session((it) => !it.taken_over && !it.wants_person);
  for (const tool of ['browser_snapshot', 'browser_network_requests', 'browser_console_messages', 'list_sessions'])
    replies.push(await proxy.mustCall(tool, tool.includes('network') ? { static: true } : {}));
  lacks(replies[1].text, 'A person');
  const { text: logged } = await proxy.mustCall('browser_console_messages', { all: true });
  has(logged, 'they could hold what a person typed');

  // Only the checkpoint can have brought the cookie here.
  proxy.child.kill('SIGKILL');
  await eventually('the proxy has gone', () => view.last('state').sessions.length === 0);
  const next = await startProxy({ home });
  t.after(() => next.close());
  replies.push(await next.mustCall('resume_session', { session_id: id }));
  has((await next.mustCall('browser_navigate', { url: `${origin}/account` })).text, 'Your orders');

  const calls = JSON.parse(await proxyCommand(home, ['history', 'list', '--json']));
  const shown = await Promise.all(calls.map((it) => proxyCommand(home, ['history', 'show', it.ref_id, '--json'])));
  const files = fs
    .readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.includes('cache'))
    .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), 'utf8'));
  const texts = view.lines.filter(({ type }) => type !== 'frame');
  for (const place of [
    ...replies.map(({ text }) => text),
    logged,
    ...shown,
    ...files,
    proxy.stderr,
    JSON.stringify(texts),
  ])
    lacks(
      place,
      'shop.test',
      PASSWORD,
      CODE,
      `n=${PIN}`,
      `: ${PIN}`,
      REMARK,
      'pressed ',
      'so_far',
      watch.controlKey,
    );
});

test('calls are held off, and the first one after is answered with what changed', async (t) => {
  const { proxy, text, view, person } = await start(t, '/tools');
  const remove = () => proxy.call('browser_click', { target: refOf(text, 'Delete') });
  const long = proxy.call('browser_wait_for', { time: 25 });
  await view.session((it) => it.running?.tool === 'browser_wait_for');
  await person.takeOver();
  has((await long).text, 'A person took over the browser');
  has((await remove()).text, 'did not run', 'A person has the browser');

  await person.click(0);
  await person.click(2);
  await view.session((it) => it.dialog?.message === 'Your name?');
  await person.input({ type: 'dialog', accept: true, text: 'Ann' });
  await noted('answer Ann');
  await view.session((it) => !it.dialog);
  await person.click(3);
  await view.session((it) => it.url.endsWith('/popup'));
  await eventually(
    'the popup is pressed',
    async () => notes.includes('popup') || (await person.click(0), sleep(500)),
  );
  await view.session((it) => it.url.endsWith('/tools'));
  await person.input({ type: 'wheel', x: 300, y: 300, dx: 0, dy: 10 });
  await noted('scrolled');
  await person.input({ type: 'keydown', key: 'Shift' }, { type: 'down', x: 300, y: 300, button: 'middle' });
  await person.handBack();
  await Promise.all([noted('up Shift'), noted('button up')]);

  const first = await remove();
  assert.ok(first.isError);
  has(first.text, 'A person used the browser', 'browser_click did not run', 'Order 2');
  lacks(first.text, 'button "Ask"');
  assert.ok(!notes.includes('deleted'));
  assert.ok(!(await remove()).isError);
  await noted('deleted');
});

test("a policy's question is answered with the control key, and holds nothing that was typed", async (t) => {
  const pipeline = path.join(home, 'guarded.toml');
  const chain = ['storage', 'guard', 'redact', 'page', 'settle'].map(
    (name) => `[[interceptor]]\nname = "${name}"\n`,
  );
  chain[1] += 'config = { confirm_requests = ["POST /check"] }\n';
  fs.writeFileSync(pipeline, chain.join(''));
  const { id, all, view, person } = await start(t, '/login', { PWPROXY_PIPELINE: pipeline });
  await person.takeOver();
  await person.click(0);
  await person.type(USER);
  const { revision } = await view.session();
  await person.press('Enter');
  const question = await eventually('a question', () => all.last('state').questions[0]);
  assert.deepEqual([question.session_id, question.request], [id, `POST ${origin}/check [redacted]`]);
  await view.session((it) => it.revision > revision);

  const answer = async (key) =>
    (await send(watch, key, `/inspector/questions/${question.id}`, { yes: true })).status;
  assert.equal(await answer(watch.viewingKey), 403);
  assert.equal(await answer(watch.controlKey), 200);
  await view.session((it) => it.url.endsWith('/check'));
  assert.equal(await answer(watch.controlKey), 404);
  await eventually('it is gone', () => all.last('state').questions.length === 0);
});

test('an agent is answered in time, and a person wakes a browser and keeps it only while there', async (t) => {
  const env = { PWPROXY_SESSION_IDLE_TIMEOUT: '2', MCP_TIMEOUT_SECONDS: '9' };
  const { proxy, all, view, person } = await start(t, '/account', env);
  await all.session((it) => !it.has_browser);
  await person.takeOver();
  await view.screen((it) => it.jpeg);
  // This outlasts the idle timeout.
  has((await ask(proxy)).text, 'A person has the browser');
  await all.session((it) => it.has_browser && it.taken_over);
  view.close();
  await all.session((it) => !it.taken_over);
  has((await ask(proxy)).text, 'left without handing it back');

  const unanswered = await ask(proxy);
  assert.ok(!unanswered.isError);
  has(unanswered.text, 'Nobody has taken over yet', 'pwproxy watch');
  await all.session((it) => it.wants_person);
  await proxy.mustCall('browser_navigate', { url: `${origin}/account` });
  await all.session((it) => !it.wants_person);
});
