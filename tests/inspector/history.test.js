// What the inspector says of calls, in front of a scripted server that fails on demand.

import '../support/light-browser.mjs';

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { lengthen } from '../../bench/inspector/long-session.js';
import { proxyCommand } from '../../bench/lib/servers.js';
import { audit, expect, home, open, startAgent, watch } from './support.js';

const server = [process.execPath, join(import.meta.dirname, '../upstream/scripted.js')];
const refIdOf = ({ text }) => /ref_id: (\S+)/.exec(text)[1];

function pipeline(name, text) {
  writeFileSync(join(home, name), text);
  return ['--pipeline', join(home, name)];
}

let agent;

test('with no sessions it says how to connect, and then shows the first', async () => {
  const page = await open();
  await expect(page.getByRole('main')).toContainText(/No sessions yet.*pwproxy init/);
  await audit(page, 'welcome');
  agent = await startAgent({ server });
  await expect(page.rows).toHaveText([/echo/]);
});

test('a running call has a row, and one that times out shows what the agent got', async () => {
  const slow = await startAgent({ server, env: { MCP_TIMEOUT_SECONDS: '8' } });
  const page = await open({ session: slow.session });
  await expect(page.rows).toHaveCount(1);
  const held = slow.call('hold', { until: join(home, 'release') });
  await expect(page.rows.last()).toHaveText(/hold[1-9]\.\d srunning/);
  await page.rows.last().click();
  await expect(page.details).toContainText('no reply yet');

  const { text, isError } = await held;
  assert.ok(isError);
  await expect(page.box('What the agent got')).toHaveText(text);
  writeFileSync(join(home, 'release'), '');
  await expect(page.box('What came too late')).toContainText('released');
  await expect(page.box('What the agent got')).toHaveText(text);
  await expect(page.rows).toHaveText([/echo/, /hold.*failed/]);
  await audit(page, 'timed-out');
  await slow.close();
});

test('a refused call and get_content have their arguments and replies', async () => {
  const strict = await startAgent({ server, env: { PWPROXY_HIDE_TOOLS: 'crash' } });
  const page = await open({ session: strict.session });
  const ref_id = refIdOf(await strict.call('big', { bytes: 3000 }));
  for (const [tool, given, shown] of [
    ['get_content', { ref_id, search_for: 'large' }, '"search_for": "large"'],
    ['crash', { force: true }, '"force": true'],
  ]) {
    const { text } = await strict.call(tool, given);
    await expect(page.box('Arguments')).toContainText(shown);
    await expect(page.box('What the agent got')).toHaveText(text);
  }
  await strict.close();
});

test('a row says that its plugin failed or was skipped, and where an error arose', async () => {
  const frail = (id, tools, onError) =>
    `[[interceptor]]\nname = 'cache'\nid = '${id}'\ntools = ['${tools}']\non_error = '${onError}'\nlimits = { next_calls = 0 }\n`;
  const flags = pipeline(
    'frail.toml',
    `[[interceptor]]\nname = 'storage'\n${frail('optional', 'pid', 'skip')}${frail('needed', 'heard', 'fail')}`,
  );
  const broken = await startAgent({ server, flags });
  const page = await open({ session: broken.session, tab: 'plugins' });
  const steps = page.locator('tbody tr');

  await broken.mustCall('pid');
  await expect(steps).toHaveText([/^storage/, /^optionalfailed and was skipped: .*limit/, /^upstreamran pid/]);
  await expect(page.details).not.toContainText('arose');
  await broken.call('heard');
  await expect(steps).toHaveText([/^storagechanged the error \d/, /^neededfailed: .*the error arose here/]);
  await audit(page, 'plugins');
  await broken.call('fail');
  await expect(steps).toHaveText([/^storage/, /^upstreamran fail the error arose here/]);
  await page.button(/^Failures/).click();
  await expect(page.rows).toHaveText([/pid.*splugin failed/, /heard.*sfailedplugin failed/, /fail.*sfailed/]);

  writeFileSync(flags[1], "[[interceptor]]\nname = 'shirnk'");
  await expect(page.locator('.problems')).toContainText('Did you mean `shrink`?');
  await broken.close();
});

test('while calls keep coming, rows stay put, clicks land and the focus stays', async () => {
  for (let number = 0; number < 30; number++) await agent.mustCall('echo', { number });
  const page = await open({ session: agent.session });
  await expect(page.current).toContainText('29');
  let isBusy = true;
  const working = (async () => {
    while (isBusy) await Promise.all([agent.mustCall('pid'), sleep(100)]);
  })();
  try {
    await page.getByRole('listbox').hover();
    await page.getByRole('listbox').press('Home');
    await expect(page.current).toHaveAttribute('aria-posinset', '1');
    const places = [];
    for (let row = 0; row < 10; row++) places.push(await page.rows.nth(row).boundingBox());
    for (let click = 0; click < 30; click++) {
      const { x, y } = places[click % 10];
      await page.mouse.click(x + 100, y + 20, { delay: 60 });
      await expect(page.current).toHaveAttribute('aria-posinset', String((click % 10) + 1));
    }
    const before = await page.locator('#count').textContent();
    await expect(page.locator('#count')).not.toHaveText(before);
    await page.keyboard.press('ArrowDown');
    await expect(page.box('Arguments')).toContainText('"number": 9');
    await page.keyboard.press('ArrowUp');
    await expect(page.box('Arguments')).toContainText('"number": 8');
    assert.deepEqual(await page.rows.first().boundingBox(), places[0]);
  } finally {
    isBusy = false;
    await working;
  }
  await page.button('Follow').click();
  await agent.mustCall('echo', { last: 'one' });
  await expect(page.current).toContainText('one');
  await expect(page.current).toBeInViewport();
});

test('a reload and a shared link show the same call, and the link cannot control', async () => {
  const early = refIdOf(await agent.call('echo', { word: 'early' }));
  await agent.mustCall('echo', { word: 'late' });
  const page = await open({ session: agent.session.slice(0, 8), call: early });
  await expect(page.box('Arguments')).toContainText('early');
  await page.rows.filter({ hasText: 'late' }).click();
  await expect(page).not.toHaveURL(new RegExp(early));
  await agent.mustCall('echo', { word: 'later still' });
  await page.reload();
  await expect(page.box('Arguments')).toContainText('"late"');
  await expect(page.button('Save as scenario')).toBeVisible();

  assert.ok(!page.url().includes(watch.controlKey));
  const shared = await open({}, page.url());
  await expect(shared.box('Arguments')).toContainText('"late"');
  await expect(shared.getByText('View only')).toBeVisible();
  await expect(shared.button(/Save as scenario|Take over/)).toHaveCount(0);
});

test('whoever follows a session that has ended is shown the next, and whoever reads a call is not', async () => {
  const first = await startAgent({ server });
  const [following, reading] = [await open({ session: first.session }), await open({ session: first.session })];
  await reading.rows.first().click();
  await first.close();
  for (const page of [following, reading]) await expect(page.live).toContainText('This session is not running.');

  const next = await startAgent({ server });
  await expect(following).toHaveURL(new RegExp(next.session));
  await expect(reading.button(new RegExp(next.session.slice(0, 8)))).toHaveAttribute('aria-current', 'false');
  const third = await startAgent({ server });
  for (const page of [following, reading])
    await expect(page.button(new RegExp(third.session.slice(0, 8)))).toHaveAttribute('aria-current', 'false');
  await expect(reading).toHaveURL(new RegExp(first.session));
  await Promise.all([next.close(), third.close()]);
});

test('a call is found only under its own session', async () => {
  const call = refIdOf(await agent.call('echo', { word: 'private' }));
  const [other] = JSON.parse(proxyCommand(home, ['sessions', 'list', '--json'])).filter(
    (it) => it.session_id !== agent.session,
  );
  const page = await open({ session: other.session_id, call });
  await expect(page.details).toHaveText(/This session has no such call/);
});

test('of 10,000 calls, any can be reached, searched for and filtered', async () => {
  const long = await startAgent({ server });
  await long.mustCall('big', { bytes: 2000, line: 'Ünusual words. ' });
  await long.call('fail');
  await long.mustCall('pid');
  await long.close();
  lengthen(home, long.session, 10_000);

  const page = await open({ session: long.session });
  const [count, search] = [page.locator('#count'), page.getByRole('searchbox')];
  await expect(count).toHaveText('10,000 calls');
  await expect(page.current).toContainText('n10000.');
  assert.ok((await page.rows.count()) < 60);
  await page.getByRole('listbox').evaluate((list) => list.scrollTo(0, list.scrollHeight / 2));
  await page.rows.filter({ hasText: 'n5003.' }).click();
  await expect(page.box('What the agent got')).toContainText('refused by upstream');
  await audit(page, 'long');
  await page.keyboard.press('Home');
  await expect(page.current).toHaveAttribute('aria-posinset', '1');
  await expect(page.current).toBeInViewport();

  await search.fill('N77.');
  await expect(page.rows).toHaveText([/^77echo/]);
  await search.fill('refused UPSTREAM n99');
  await expect(count).toHaveText('29 of 10,000 calls');
  await search.fill('ünusual');
  await expect(count).toHaveText('2,500 of 10,000 calls');
  await page.button(/^Failures/).click();
  await expect(page.getByText('No call fits.')).toBeVisible();
  await search.fill('');
  await expect(count).toHaveText('2,500 of 10,000 calls');
});

test('a paused server, a cleared session and a wrong key are each said in words', async () => {
  const page = await open({ session: agent.session });
  const status = page.getByRole('banner').getByRole('status');
  await expect(status).toHaveText('Live');
  process.kill(watch.pid, 'SIGSTOP');
  try {
    await expect(status).toHaveText(/pwproxy is not answering. This is how things stood at \d/);
    await audit(page, 'paused');
    await agent.mustCall('echo', { word: 'meanwhile' });
  } finally {
    process.kill(watch.pid, 'SIGCONT');
  }
  await expect(status).toHaveText('Live');
  await expect(page.current).toContainText('meanwhile');

  await agent.close();
  await expect(page.live).toContainText('This session is not running.');
  proxyCommand(home, ['sessions', 'clear']);
  await expect(page.getByRole('main')).toContainText(`The session ${agent.session.slice(0, 8)} has been cleared`);

  const stranger = await open({ key: 'wrong' });
  await expect(stranger.getByRole('heading')).toHaveText('This link does not open the inspector');
  await audit(stranger, 'wrong-key');
});
