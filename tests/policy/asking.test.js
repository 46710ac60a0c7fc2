// Asking a person: through the client in both eras of the protocol, and on a terminal.

import '../support/light-browser.mjs';

import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';

import { McpClient } from '../../bench/lib/mcp.js';
import { proxyBinary, proxyEnvironment } from '../../bench/lib/servers.js';
import { NO, YES, eventually, guarded, site } from './support.js';

const CONFIG = `confirm = ['button "Delete*"']\nconfirm_requests = ["POST /orders*"]`;
const PAGES = {
  '/': `<h1>Shop</h1><p id=said></p>
    <button onclick="fetch('/orders', { method: 'POST', body: 'item=1&token=abc' }).then(() => (said.append('Ordered. ')), () => {})">Order</button>
    <button onclick="fetch('/deleted')">Delete Ann</button>
    <form method=post action=/orders><input name=note aria-label=Note><button>Send</button></form>`,
};
const [ORDER, DELETE] = [{ target: 'button "Order"' }, { target: 'button "Delete Ann"' }];

/** Runs `pwproxy approve` on a terminal, and answers its one question. */
async function approve(proxy, answer) {
  const terminal = spawn('script', ['-qec', '"$PROGRAM" approve', '/dev/null'], {
    env: { ...proxyEnvironment(proxy.home), PROGRAM: proxyBinary() },
  });
  let shown = '';
  terminal.stdout.on(
    'data',
    (chunk) => (shown += chunk).endsWith('[y/N] ') && terminal.stdin.write(`${answer}\n`),
  );
  await once(terminal, 'close');
  return shown;
}

test('a held request is sent once after a yes, and never after a no', async () => {
  const { origin, sent } = await site(PAGES);
  const proxy = await guarded(CONFIG, { env: { MCP_TIMEOUT_SECONDS: '30' } });
  await eventually('the first page', async () => !(await proxy.call('browser_navigate', { url: origin })).isError);
  for (const answer of [NO, { action: 'cancel' }, { action: 'accept', content: {} }]) {
    proxy.answer = () => answer;
    assert.match(await proxy.refused('click', ORDER), /Not sent: the user said no to POST .*\/orders/);
  }
  const [, page, element, request] = proxy.questions[0].split('\n');
  assert.equal(page, `Page: ${origin}/`);
  assert.match(element, /^Element: button "Order"/);
  assert.equal(request, `Request: POST ${origin}/orders item=1&token=[redacted]`);
  assert.match(await proxy.refused('click', { target: 'button "Send"' }), /the user said no/);
  assert.deepEqual(sent, []);

  // Longer than `settle` would wait for a request, or Playwright for a key's navigation.
  proxy.answer = () => new Promise((resolve) => setTimeout(resolve, 6500, YES));
  assert.match(await proxy.ok('click', ORDER), /The user allowed POST[^]*Ordered\./);
  assert.match(
    await proxy.ok('type', { target: 'Note', text: 'hi', submit: true }),
    /The user allowed POST[^]*Received/,
  );
  assert.deepEqual(sent, ['POST /orders item=1&token=abc', 'POST /orders note=hi']);

  const { client, decisions } = proxy.audit().findLast(({ tool }) => tool === 'browser_click');
  assert.equal(client, 'pwproxy-bench 1');
  assert.equal(decisions.find(({ verdict }) => verdict === 'yes').answered_by, 'the user of pwproxy-bench 1');
  await proxy.close();
});

test('a question outlasts its call, and a later yes holds once', async () => {
  const { origin, sent } = await site(PAGES);
  const proxy = await guarded(CONFIG, { elicits: false, env: { MCP_TIMEOUT_SECONDS: '12' } });
  await eventually('the first page', async () => !(await proxy.call('browser_navigate', { url: origin })).isError);
  assert.match(
    await proxy.refused('click', DELETE),
    /Waiting for the user's yes to button "Delete Ann".*pwproxy approve/,
  );
  const piped = spawnSync(proxyBinary(), ['approve'], {
    input: 'y\n',
    env: proxyEnvironment(proxy.home),
    encoding: 'utf8',
  });
  assert.match(piped.stderr, /needs a terminal/);
  assert.match(await approve(proxy, 'y'), /Element: button "Delete Ann"[^]*Allowed, once/);
  assert.deepEqual(sent, []);

  // The yes is for that action, and for no other.
  assert.match(await proxy.refused('click', ORDER), /Not sent: POST .* is waiting for the user's yes/);
  await proxy.ok('click', { target: 'text=Delete Ann' });
  assert.match(await approve(proxy, 'y'), /Request: POST/);
  await proxy.ok('click', ORDER);
  const again = proxy.refused('click', DELETE);
  await eventually('a new question', async () => (await approve(proxy, 'n')).includes('Refused.'));
  assert.match(await again, /The user said no/);
  assert.deepEqual(sent, ['GET /deleted', 'POST /orders item=1&token=abc']);
  assert.ok(
    proxy.audit().some(({ decisions }) => decisions.some((it) => it.answered_by?.endsWith('on a terminal'))),
  );
  await proxy.close();
});

test('since 2026-07-28 the question is the answer to the call', async () => {
  const { origin, sent } = await site(PAGES);
  const older = await guarded(CONFIG);
  await older.close();
  const client = new McpClient(proxyBinary(), older.child.spawnargs.slice(1), {
    cwd: older.home,
    env: proxyEnvironment(older.home),
  });
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': { name: 'tests', version: '1' },
    'io.modelcontextprotocol/clientCapabilities': { elicitation: { form: {} } },
  };
  const call = async (name, given, more) =>
    (await client.request('tools/call', { name, arguments: given, _meta, ...more })).result;
  await call('browser_navigate', { url: origin });
  for (const target of [DELETE, ORDER])
    for (const answer of [NO, YES]) {
      const { resultType, inputRequests, requestState } = await call('browser_click', target);
      const [[key, { method }]] = Object.entries(inputRequests);
      assert.deepEqual([resultType, method], ['input_required', 'elicitation/create']);
      const retry = () => call('browser_click', target, { requestState, inputResponses: { [key]: answer } });
      assert.equal(Boolean((await retry()).isError), answer === NO);
      await assert.rejects(retry(), /No call waits/);
    }
  assert.deepEqual(sent, ['GET /deleted', 'POST /orders item=1&token=abc']);
  await client.close();
});
