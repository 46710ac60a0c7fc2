// The inspector beside an agent that works in a real browser.

import '../support/light-browser.mjs';

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as bodyOf } from 'node:stream/consumers';
import { test } from 'node:test';

import { serve } from '../../bench/lib/http.js';

import { audit, colourOf, expect, home, open, startAgent, watch } from './support.js';

const MARKUP = '<img src=/forged onerror=alert(1)>';
const PASSWORD = 'Tr0ub4dor é&3-pasted';

const orders = [];
let deletions = 0;
let release = () => {};
const pages = {
  '/red': () => '<body style="background: red"><button>Press</button>',
  '/blue': () => '<body style="background: blue">',
  '/held': () => new Promise((resolve) => (release = () => resolve('Released'))),
  '/tall': () => '<body style="height: 9000px; margin: 0; background: linear-gradient(white, teal)"><h1>Tall</h1>',
  '/far': () => `<style>body > * { margin-top: 2000px } #field { width: 300px }</style><button id="press">Far</button>
    <input id="field" aria-label="Farther"><select id="choice" aria-label="Farthest"><option>a<option>b</select>`,
  '/markup': () =>
    `<h1></h1><script>document.querySelector('h1').append(document.title = '${MARKUP}'); console.error('${MARKUP}')</script>`,
  '/noisy': () => `<button onclick="breakDown(); ">Break</button><script>
    function breakDown() { queueMicrotask(() => { for (let n = 0; n < 600; n++) console.info('line ' + n) }); throw new Error('the first error') }
    fetch('/held').then(() => console.error('between calls'))</script>`,
  '/account': ({ request }) =>
    request.headers.cookie?.includes('user=ada')
      ? '<h1>Signed in as ada</h1>'
      : `<form method="post" action="/sign-in" onsubmit="return confirm('Remember you?')"><input name="user" aria-label="User">
         <input name="password" type="password" aria-label="Password"><button>Sign in</button></form>`,
  '/sign-in': ({ body, response }) => {
    const form = new URLSearchParams(body);
    if (form.get('password') !== PASSWORD) return `Wrong: ${body}`;
    response.writeHead(303, { location: '/account', 'set-cookie': `user=${form.get('user')}` });
  },
  '/records': ({ request }) => `<form method="post" action="/delete"><button>Delete all</button></form>
    <script src="http://localhost:${request.socket.localPort}/tracker.js"></script>`,
  '/delete': () => `<h1>Deleted ${++deletions} times</h1>`,
  '/shop': () =>
    '<form method="post" action="/order"><input name="part" aria-label="Part"><button>Order</button></form>',
  '/order': ({ body }) => `<h1>Order ${orders.push(body)} is placed</h1>`,
};
const site = await serve(async (request, response) => {
  response.setHeader('content-type', 'text/html; charset=utf-8');
  const html = await pages[request.url]?.({ request, response, body: await bodyOf(request) });
  response.end(
    `<!doctype html><style>body { margin: 0 } input, button { display: block; box-sizing: border-box; width: 200px; height: 40px }</style>${html ?? ''}`,
  );
});

const guard = `[[interceptor]]\nname = 'guard'\nconfig = { allow_origins = ['127.0.0.1'], confirm = ['button "Delete*"'] }\n`;
const chain = readFileSync(join(import.meta.dirname, '../../host/src/pipeline/default.toml'), 'utf8');
writeFileSync(join(home, 'guarded.toml'), chain.replace('[[interceptor]]\nname = "heal"', `${guard}$&`));

const agent = await startAgent();
const guarded = await startAgent({ flags: ['--pipeline', join(home, 'guarded.toml')] });
const call = (tool, given) => agent.mustCall(`browser_${tool}`, given).then(({ text }) => text);
const visit = (path) => call('navigate', { url: site + path });

test('the live view follows the page, marks what is touched, and never shows another session', async (t) => {
  t.after(() => agent.mustCall('resume_session', { session_id: agent.session }));
  await visit('/red');
  const page = await open({ session: agent.session });
  await expect.poll(() => colourOf(page)).toBe('red');
  await call('click', { target: 'button "Press"' });
  await expect(page.locator('.mark')).toHaveAttribute('width', '200');
  await page.button('Fill window').click();
  await expect.poll(async () => (await page.locator('canvas').boundingBox()).width).toBeGreaterThan(1300);
  await page.keyboard.press('Escape');

  const other = /session_id: (\S+)/.exec((await agent.mustCall('create_new_session')).text)[1];
  await visit('/blue');
  const busy = call('navigate', { url: `${site}/held` });
  await page.evaluate(() => {
    globalThis.seen = new Set();
    const look = () => {
      const canvas = document.querySelector('canvas');
      const [red, green] = canvas.getContext('2d').getImageData(99, 99, 1, 1).data;
      if (!canvas.hidden && red > 200 && green < 50)
        globalThis.seen.add(document.querySelector('[aria-current=true] strong').textContent);
      requestAnimationFrame(look);
    };
    look();
  });
  await page.button(new RegExp(other.slice(0, 8))).click();
  await expect(page.rows.last()).toContainText('running');
  await expect(page.live.locator('.nothing, canvas:visible')).toBeVisible();
  release();
  await busy;
  assert.deepEqual(await page.evaluate(() => [...globalThis.seen]), [agent.session.slice(0, 8)]);
});

test('each action is marked anew, where its element was scrolled to, and only on its page', async () => {
  await visit('/far');
  const page = await open({ session: agent.session });
  await expect(page.locator('canvas')).toBeVisible();
  const mark = page.locator('.mark');
  await page.evaluate(() => {
    const look = () => {
      const mark = document.querySelector('.mark');
      if (mark && getComputedStyle(mark).opacity === '1') globalThis.wasSeen = true;
      requestAnimationFrame(look);
    };
    look();
  });
  for (const [id, tool, given] of [
    ['press', 'click', { target: 'button "Far"' }],
    ['field', 'type', { target: 'textbox "Farther"', text: 'bolt' }],
    ['choice', 'select_option', { target: 'combobox "Farthest"', values: ['b'] }],
    ['press', 'hover', { target: '#press' }],
  ]) {
    await call(tool, given);
    const measure = `() => { const { y, width } = ${id}.getBoundingClientRect(); return 'at ' + [y, width] }`;
    const [, y, width] = /at (-?[\d.]+),([\d.]+)/.exec(await call('evaluate', { function: measure }));
    await expect(mark, tool).toHaveAttribute('width', width);
    await expect(mark, tool).toHaveAttribute('y', y);
    await expect.poll(() => page.evaluate(() => globalThis.wasSeen), tool).toBe(true);
    await mark.evaluate((mark) => {
      mark.getAnimations().forEach((fading) => fading.finish());
      globalThis.wasSeen = false;
    });
  }
  await visit('/blue');
  await expect(mark).toHaveCount(0);
});

test('a browser that has hibernated is taken over, and a paste that is refused says so', async (t) => {
  const idle = await startAgent({ env: { PWPROXY_SESSION_IDLE_TIMEOUT: '3' } });
  t.after(() => idle.close());
  await idle.mustCall('browser_navigate', { url: `${site}/red` });
  const page = await open({ session: idle.session });
  await expect(page.live).toContainText('No browser is running');
  await page.button('Take over').click();
  await expect(page.live).toContainText('You have the browser');
  await expect.poll(() => colourOf(page)).toBe('red');

  await page.locator('.surface').click();
  await page.evaluate(() => navigator.clipboard.writeText('long '.repeat(4000)));
  await page.keyboard.press('ControlOrMeta+v');
  await expect(page.live.getByRole('alert')).toContainText('Paste it in parts.');
  const moved = page.waitForResponse((response) => response.request().postData()?.includes('move'));
  await page.mouse.move(300, 300);
  await (await moved).finished();
  await audit(page, 'refused-paste');
  await expect(page.live.getByRole('alert')).toBeVisible();
  await page.keyboard.press('a');
  await expect(page.live.getByRole('alert')).toHaveCount(0);
});

test('errors come first, by call and with stacks, and one between calls is seen at once', async () => {
  await visit('/noisy');
  await call('batch', { steps: [{ tool: 'browser_click', arguments: { target: 'button "Break"' } }] });
  const page = await open({ session: agent.session, tab: 'console' });
  const errors = page.getByRole('region', { name: 'Errors' });
  await expect(errors).toHaveText(/browser_batch.*the first error.*at breakDown/s);
  await expect(errors).toBeInViewport();
  await expect(page.current).toContainText('1 error');
  release();
  await expect(errors).toHaveText(/Since the last call.*between calls.*the first error/s);
  await audit(page, 'console');
  await page.button('Show earlier messages').click();
  await expect(page.getByText('line 0', { exact: true })).toBeAttached();

  await errors.getByRole('button', { name: 'browser_batch' }).click();
  await page.getByRole('region', { name: 'Steps' }).getByRole('button').click();
  await expect(page.details.getByRole('heading', { level: 2 })).toHaveText('browser_click');
});

test('a tool that was called through more_tools has its own name', async () => {
  await agent.mustCall('more_tools', { name: 'browser_resize', arguments: { width: 1280, height: 720 } });
  const page = await open({ session: agent.session });
  await expect(page.box('Arguments')).toContainText('"width": 1280');
  await expect(page.current.locator('strong')).toHaveText('browser_resize');
  await expect(page.details.getByRole('heading', { level: 2 })).toHaveText('browser_resize');
  await page.tab('Plugins');
  await expect(page.locator('tbody tr').first()).toContainText('more_tools');
});

test('text from a page stays text', async () => {
  await visit('/markup');
  const page = await open({ session: agent.session });
  await expect(page.box('What the agent got')).toContainText(MARKUP);
  await expect(page.box('Raw reply and page')).toContainText(MARKUP);
  await agent.call(MARKUP, { [MARKUP]: MARKUP });
  await expect(page.current).toContainText(MARKUP);
  await page.tab('Console');
  await expect(page.details).toContainText(MARKUP);
  await expect(page.locator('img')).toHaveCount(0);
});

test('a narrow window, a tall screenshot and a long argument stay usable', async () => {
  await visit('/tall');
  await call('take_screenshot', { fullPage: true });
  const page = await open({ session: agent.session });
  await page.setViewportSize({ width: 800, height: 900 });
  const image = page.getByRole('img', { name: 'The image that' });
  await expect(page.details.getByRole('heading', { level: 2 })).toBeInViewport();
  await expect.poll(async () => (await image.boundingBox()).width).toBeGreaterThan(400);
  await page.button('Enlarge: Image').click();
  await expect.poll(async () => (await image.last().boundingBox()).height).toBeGreaterThanOrEqual(9000);
  await page.keyboard.press('Escape');

  await page.button('Follow').click();
  await call('evaluate', { function: `() => 6 * 7 /* ${'many words '.repeat(3300)} the end */` });
  await expect(page.box('What the agent got')).toContainText('42');
  await expect(page.box('What the agent got')).toBeInViewport();
  await audit(page, 'narrow');
  await page.button('Enlarge: Arguments').click();
  await expect(page.getByRole('dialog')).toContainText('the end */');
  await audit(page, 'enlarged');
  await page.keyboard.press('Escape');
  await page.setViewportSize({ width: 390, height: 800 });
  assert.equal(await page.getByRole('main').evaluate((main) => main.scrollWidth), 390);
  await audit(page, 'phone');
});

test('a person who is asked for signs in, and the agent goes on signed in', async () => {
  await visit('/account');
  const page = await open({ session: agent.session });
  const asked = agent.mustCall('ask_person', { reason: 'Please sign in.' });
  await expect(page.live).toContainText('The agent asks for a person: Please sign in.');
  await expect(page).toHaveTitle(/Waiting for you/);
  await page.button('Take over').click();
  await expect(page.live).toContainText('You have the browser');
  await expect(page.button('Fill window')).toHaveAttribute('aria-pressed', 'true');

  const surface = page.locator('.surface');
  const scale = (await surface.boundingBox()).width / Number(await surface.getAttribute('width'));
  const clickRow = (row) => surface.click({ position: { x: 100 * scale, y: (40 * row + 20) * scale } });
  await clickRow(0);
  await page.keyboard.type('adx');
  await page.keyboard.press('Backspace');
  await page.keyboard.type('a');
  await page.keyboard.press('Tab');
  await page.keyboard.type(PASSWORD.slice(0, -7));
  await page.evaluate((text) => navigator.clipboard.writeText(text), PASSWORD.slice(-7));
  await page.keyboard.press('ControlOrMeta+v');
  await clickRow(2);
  await expect(page.live).toContainText('Remember you?');
  await audit(page, 'taken-over');
  await expect(page.button('OK')).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('form')).toHaveCount(0);
  await expect(page.getByLabel('Keyboard of the page')).toBeFocused();
  await page.keyboard.press('Escape');
  await page.keyboard.press('Escape');
  await page.button('Hand back').click();

  const told = `${(await asked).text}\n${await call('snapshot')}`;
  assert.match(told, /Signed in as ada/);
  await visit('/red');
  assert.match(await visit('/account'), /Signed in as ada/);
  for (const entry of readdirSync(home, { recursive: true, withFileTypes: true }).filter((it) => it.isFile())) {
    assert.ok(!readFileSync(join(entry.parentPath, entry.name)).includes('Tr0ub4dor'), entry.name);
  }
});

test('a question is answered with No or Yes, beside what guard blocked', async () => {
  await guarded.mustCall('browser_navigate', { url: `${site}/records` });
  const [page, viewer] = [await open({ session: guarded.session }), await open({}, watch.link.href.split('#')[0])];
  const [policy, question] = [
    page.getByRole('region', { name: 'Questions' }),
    page.getByRole('group', { name: 'A question from guard' }),
  ];
  await expect(policy).toHaveText(/blocked guard.*tracker\.js/);
  await expect(page.current).toContainText('policy');

  const press = () => guarded.call('browser_click', { target: 'button "Delete all"' });
  const refused = press();
  await expect(question).toHaveText(/\/records.*Delete all/);
  await expect(viewer.getByRole('main')).toContainText('This page cannot answer.');
  await expect(page.button('No')).toBeEnabled();
  await audit(page, 'question');
  await page.button('No').click();
  assert.ok((await refused).isError);
  await expect(policy).toContainText('answered by inspector');
  assert.equal(deletions, 0);

  await guarded.mustCall('browser_navigate', { url: `${site}/records` });
  const allowed = press();
  await page.button('Yes').click();
  assert.match((await allowed).text, /Deleted 1 times/);
  await expect(question).toHaveCount(0);
});

test('connections that no page asked for are folded away, and mark no call', async () => {
  const { text } = await agent.mustCall('browser_snapshot');
  // Whether and when Chromium calls home depends on its build, so these are written into history.
  const insert = `import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as database:
    database.execute("""INSERT INTO decisions (session_id, call_id, at, plugin, verdict, subject, reason)
        SELECT session_id, id, at, 'guard', 'blocked', ?, 'not allowed' FROM requests
        WHERE ref_id = ?""", sys.argv[2:])`;
  const block = (subject) =>
    execFileSync('python3', ['-c', insert, join(home, 'proxy.db'), subject, /ref_id: (\S+)/.exec(text)[1]]);
  const page = await open({ session: agent.session });
  const policy = page.getByRole('region', { name: 'Questions' });
  await expect(page.current).toContainText('browser_snapshot');
  block('https://updates.test/');
  await page.reload();
  await expect(policy).toContainText('1 connection that no page asked for');
  await expect(policy.getByText('https://updates.test/')).toBeHidden();
  await expect(page.current).not.toContainText('policy');

  block('GET https://tracker.test/');
  await page.reload();
  await expect(policy.getByText('GET https://tracker.test/')).toBeVisible();
  await expect(page.current).toContainText('policy');
  await policy.getByText('1 connection').click();
  await expect(policy.getByText('https://updates.test/')).toBeVisible();
  await audit(page, 'folded');
});

test('a stretch of calls becomes a scenario that replays, also once its session has ended', async () => {
  await visit('/red');
  await agent.mustCall('get_content', { search_for: 'Press' });
  await visit('/shop');
  await call('type', { target: 'textbox "Part"', text: 'bolt' });
  await call('click', { target: 'button "Order"' });
  await visit('/blue');
  const page = await open({ session: agent.session });
  const save = async (name) => {
    await page.button('Save as scenario').click();
    await page.getByLabel('Name', { exact: true }).fill(name);
    await page.keyboard.press('Enter');
  };
  await expect(page.current).toContainText('/blue');
  await page.rows.filter({ hasText: 'get_content' }).last().click();
  await page.rows
    .filter({ hasText: 'Order' })
    .last()
    .click({ modifiers: ['Shift'] });
  await save('order a part');
  await expect(page.getByRole('dialog')).toHaveText(
    /Saved .*1\. browser_navigate.*3\. browser_click[^\n]*To replay/s,
  );
  await audit(page, 'scenario');
  await page.button('Close').click();

  await agent.close();
  await expect(page.live).toContainText('This session is not running.');
  await save('order a part');
  await expect(page.getByRole('dialog')).toContainText('that name is taken');
  await page.getByLabel('Overwrite').check();
  await page.button('Save').click();
  await expect(page.getByRole('dialog')).toContainText('Saved');

  await guarded.mustCall('browser_run_test', { name: 'order a part' });
  assert.deepEqual(orders, ['part=bolt', 'part=bolt']);
});
