// `pwproxy watch` and `serve`: the stream, and who may do what.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { scratchFolder, startProcess, undoAll } from '../../bench/lib/cleanup.js';
import {
  SANDBOX_FLAGS,
  browserPath,
  newHome,
  proxyBinary,
  proxyEnvironment,
  startProxy,
} from '../../bench/lib/servers.js';
import { startWatch } from '../../bench/lib/watch.js';
import { ROW_PX, eventually, follow, has, lacks, personAt, refOf, send, site } from './support.js';

const home = newHome();
const watch = await startWatch(home);
const { origin, noted } = await site({
  '/': `<input aria-label="Password" type="password"><button onclick="this.append('!')">Press</button>
    <iframe src="/inner"></iframe>`,
  '/inner': '<button>Inner</button>',
  '/late': `<script>const poll = setInterval(async () => {
    if (!(await (await fetch('/go')).text()).endsWith('go')) return;
    clearInterval(poll);
    for (let count = 0; count < 600; count++) count ? console.info('chatter') : console.error(new Error('broke with Tr0ub4dor-x'));
  }, 50)</script>`,
  '/go': () => (mayLog ? 'go' : ''),
  '/moving': '<p id="clock"></p><script>setInterval(() => (clock.textContent = Date.now()), 50)</script>',
  '/remote': `<button onclick="note('remote'); this.append('!')">Press</button>`,
});
let mayLog = false;

after(async () => {
  await watch.close();
  undoAll();
});

test('a proxy that starts later is streamed: its state, screen, marks and console', async (t) => {
  const all = await follow(watch, watch.viewingKey);
  assert.deepEqual(all.last('state'), { type: 'state', may_control: false, sessions: [], questions: [] });
  const proxy = await startProxy({ home });
  t.after(() => proxy.close());
  const { text } = await proxy.mustCall('browser_navigate', { url: `${origin}/` });
  const first = await all.session((it) => it.url === `${origin}/` && !it.running);
  assert.ok(first.has_browser && first.plugins.some(({ id }) => id === 'page'));

  const view = await follow(watch, watch.viewingKey, `session=${first.session_id}&screen=1`);
  const frame = await view.screen((it) => it.width === 1280 && it.height === 720);
  assert.equal(Buffer.from(frame.jpeg, 'base64').readUInt16BE(), 0xffd8);
  for (const [row, name] of ['Press', 'Inner'].entries()) {
    await proxy.mustCall('browser_click', { target: refOf(text, name) });
    const mark = await eventually(
      'a mark',
      () => view.last('mark')?.y === (row + 1) * ROW_PX && view.last('mark'),
    );
    assert.deepEqual(mark, { type: 'mark', x: 0, y: mark.y, width: 200, height: ROW_PX });
  }
  await view.screen((it) => it.jpeg !== frame.jpeg);
  await all.session((it) => it.revision > first.revision);

  const typed = { target: refOf(text, 'Password'), text: 'Tr0ub4dor-x', slowly: true };
  await proxy.mustCall('browser_type', typed);
  const waiting = proxy.call('browser_wait_for', { timeout: 4, text: 'Never there' });
  const { running } = await all.session((it) => it.running?.tool === 'browser_wait_for');
  assert.deepEqual(JSON.parse(running.arguments), { timeout: 4, text: '[redacted]' });
  await waiting;

  await proxy.mustCall('browser_tabs', { action: 'new', url: `${origin}/late` });
  await proxy.mustCall('browser_resize', { width: 500, height: 400 });
  await view.screen((it) => it.width === 500);
  mayLog = true;
  const { entries } = await eventually(
    'entries',
    () => view.last('console')?.entries.length > 200 && view.last('console'),
  );
  has(entries[0].text, 'broke with [redacted]');
  await proxy.mustCall('browser_tabs', { action: 'select', index: 0 });
  await view.screen((it) => it.width === 1280);
  await eventually('the entries are stored', () => view.last('console').entries.length === 0);
  lacks(JSON.stringify([all.lines, view.lines]), 'Tr0ub4dor-x');
  assert.deepEqual(new Set(all.lines.map(({ type }) => type)), new Set(['state']));

  await proxy.mustCall('browser_close');
  await view.screen((it) => it.reason?.includes('No browser'));
  await proxy.mustCall('browser_navigate', { url: `${origin}/` });
  await view.screen((it) => it.jpeg);
  await proxy.close();
  await view.screen((it) => it.reason?.includes('not running'));
  await eventually('it has gone', () => all.last('state').sessions.length === 0);
  const late = await send(watch, watch.controlKey, `/inspector/sessions/${first.session_id}/take-over`, {});
  assert.equal(late.status, 409);
});

test('a page that stands still is shown at each new size', async (t) => {
  const proxy = await startProxy({ home });
  t.after(() => proxy.close());
  await proxy.mustCall('browser_navigate', { url: `${origin}/inner` });
  const all = await follow(watch, watch.viewingKey);
  const { session_id: id } = await all.session((it) => it.url === `${origin}/inner`);
  const view = await follow(watch, watch.viewingKey, `session=${id}&screen=1`);
  await view.screen((it) => it.width === 1280);
  for (let step = 0; step < 20; step++) {
    const [width, height] = step % 2 ? [1200 - step, 700] : [500 + step, 400];
    await proxy.mustCall('browser_resize', { width, height });
    await view.screen((it) => it.width === width && it.height === height);
  }
});

test('only the control key changes anything, and it opens only the inspector', async () => {
  const serve = await startWatch(home, ['serve'], /Take over/);
  has(serve.printed, 'run `pwproxy watch`');
  lacks(serve.printed, '#control');
  const token = fs.readFileSync(/Token: +in (.*)/.exec(serve.printed)[1], 'utf8').trim();
  const deeds = ['take-over', 'hand-back', 'input'].map((deed) => `/inspector/sessions/12345678/${deed}`);
  for (const route of [...deeds, '/inspector/questions/1']) {
    const status = async (server, key, query = '') =>
      (await send(server, key, route + query, { events: [], yes: true })).status;
    assert.equal(await status(watch, watch.viewingKey), 403);
    assert.equal(await status(serve, token), 403);
    assert.equal(await status(watch, token), 401);
    assert.equal(await status(watch, '', `?key=${watch.controlKey}`), 401);
    assert.equal(await status(watch, watch.controlKey), 404);
  }
  await serve.close();
  assert.equal((await send(watch, watch.controlKey, '/sessions')).status, 401);
  assert.equal((await follow(watch, watch.controlKey)).last('state').may_control, true);
  const malformed = await send(watch, watch.controlKey, deeds[2], { events: [{ type: 'hunter2' }] });
  assert.equal(malformed.status, 400);
  lacks(malformed.text, 'hunter2');
});

test('on a terminal a browser is opened, at an address that has no key and works once', async (t) => {
  const folder = scratchFolder();
  const opened = path.join(folder, 'opened');
  fs.writeFileSync(path.join(folder, 'xdg-open'), `#!/bin/sh\necho "$1" > ${opened}`, { mode: 0o755 });
  const env = { ...proxyEnvironment(home), PATH: `${folder}:${process.env.PATH}` };
  const terminal = startProcess('script', ['-qec', `'${proxyBinary()}' watch --port 0`, '/dev/null'], { env });
  t.after(() => (terminal.stdin.write('\x03'), once(terminal, 'exit')));
  const address = await eventually('it opens', () => fs.existsSync(opened) && fs.readFileSync(opened, 'utf8'));
  const visit = () => fetch(address, { redirect: 'manual' });
  const link = new URL((await visit()).headers.get('location'));
  const key = link.hash.replace('#control=', '');
  lacks(address, key, link.searchParams.get('key'));
  assert.notEqual(key, watch.controlKey);
  assert.equal((await follow({ link }, key)).last('state').may_control, true);
  assert.equal((await visit()).status, 410);
});

/** Gives its CDP port. */
function startBrowser() {
  const profile = scratchFolder();
  const flags = ['--headless', '--remote-debugging-port=0', `--user-data-dir=${profile}`, ...SANDBOX_FLAGS];
  startProcess(browserPath(), [...flags, 'about:blank']).stderr.resume();
  const note = path.join(profile, 'DevToolsActivePort');
  return eventually('its port', () => fs.existsSync(note) && parseInt(fs.readFileSync(note, 'utf8')));
}

test('a browser that is reached over CDP is streamed and taken over', async (t) => {
  const port = await startBrowser();
  const proxy = await startProxy({ home, flags: ['--cdp-endpoint', `http://127.0.0.1:${port}`] });
  t.after(() => proxy.close());
  await proxy.mustCall('browser_navigate', { url: `${origin}/remote` });
  const { session_id: id } = await (await follow(watch, watch.viewingKey)).session((it) => it.has_browser);
  const view = await follow(watch, watch.controlKey, `session=${id}&screen=1`);
  const before = await view.screen((it) => it.jpeg);
  const person = personAt(watch, id);
  await person.takeOver();
  await person.click(0);
  await noted('remote');
  await view.screen((it) => it.jpeg !== before.jpeg);
  await person.handBack();
  has((await proxy.mustCall('browser_snapshot')).text, 'A person used the browser', 'Press!');
});

test('the browser makes pictures only while somebody looks at them', async (t) => {
  const port = await startBrowser();
  let pictures = 0;
  const tap = net.createServer((client) => {
    const browser = net.connect(port, '127.0.0.1');
    // Without this header nothing is compressed, so what the browser sends can be read.
    client.on('data', (sent) =>
      browser.write(sent.toString('latin1').replace(/^Sec-WebSocket-Extensions:.*\r\n/im, ''), 'latin1'),
    );
    browser.on('data', (said) => (pictures += Number(said.includes('"data":"/9j/')))).pipe(client);
    client.on('error', () => {}).on('close', () => browser.destroy());
    browser.on('error', () => client.destroy());
  });
  await once(tap.listen(0, '127.0.0.1'), 'listening');
  const proxy = await startProxy({ home, flags: ['--cdp-endpoint', `http://127.0.0.1:${tap.address().port}`] });
  t.after(() => proxy.close().then(() => tap.close()));
  await proxy.mustCall('browser_navigate', { url: `${origin}/moving` });
  const all = await follow(watch, watch.viewingKey);
  const { session_id: id } = await all.session((it) => it.url?.endsWith('/moving'));
  await follow(watch, watch.controlKey, `session=${id}`);
  await sleep(1500);
  assert.equal(pictures, 0);

  const view = await follow(watch, watch.viewingKey, `session=${id}&screen=1`);
  await eventually('pictures come', () => pictures > 5);
  view.close();
  await eventually('they stop', async () => {
    const before = pictures;
    await sleep(1500);
    return pictures === before;
  });
});
