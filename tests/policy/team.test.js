// What a team relies on beside guard's rules: a required pipeline, masked patterns and the audit trail.

import '../support/light-browser.mjs';

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { scratchFolder } from '../../bench/lib/cleanup.js';
import { chainWithGuard, newHome, proxyBinary, proxyEnvironment, startProxy } from '../../bench/lib/servers.js';
import { eventually, guarded, site } from './support.js';

function project(text) {
  const [cwd, home] = [scratchFolder(), newHome()];
  const file = path.join(cwd, 'pipeline.toml');
  if (text) fs.writeFileSync(file, text);
  const run = (...words) => {
    const { stdout, stderr, status } = spawnSync(proxyBinary(), words, {
      cwd,
      env: proxyEnvironment(home),
      encoding: 'utf8',
    });
    return { said: stdout + stderr, status };
  };
  return { cwd, home, file, run };
}

test('no call runs until a required pipeline is approved and loaded', async () => {
  const text = `required = true\n${chainWithGuard('deny_origins = ["a.invalid"]')}`;
  const { cwd, home, file, run } = project(text);
  const proxy = await startProxy({ cwd, home, env: { PWPROXY_WARM_BROWSER: 'false' } });
  const listed = () => proxy.call('list_sessions');
  for (const { isError, text } of [await proxy.call('browser_navigate', { url: 'about:blank' }), await listed()])
    assert.ok(isError && text.includes('`pwproxy plugins trust`'), text);
  assert.equal(run('plugins', 'trust', '--yes').status, 0);
  await eventually('the approval', async () => !(await listed()).isError);

  fs.writeFileSync(file, `${text}\n[[interceptor`);
  await eventually('the refusal', async () => (await listed()).isError);
  await proxy.close();
  const calls = run('history', 'export').said.trim().split('\n').map(JSON.parse);
  assert.deepEqual(
    [calls[0].tool, calls[0].is_error, calls[0].client],
    ['browser_navigate', true, 'pwproxy-bench 1'],
  );
  assert.ok(calls.some(({ tool, is_error }) => tool === 'list_sessions' && !is_error));
  assert.equal(run('history', 'export', '--since', '2999-01-01').said, '');
  assert.match(run('history', 'export', '--since', 'lately').said, /must be an age/);
});

test('a mistake in a list is refused with its line', () => {
  const { file, run } = project();
  assert.equal(run('plugins', 'add', 'guard', '--yes').status, 0);
  assert.match(fs.readFileSync(file, 'utf8'), /name = "base-url"\s+\[\[interceptor\]\]\s+name = "guard"/);
  for (const [name, key, good, bad, reason] of [
    ['guard', 'allow_origins', 'a.test', 'https://a.test/admin', 'leave out the path'],
    ['guard', 'deny_origins', 'a.test', 'a.test:http', 'its port'],
    ['guard', 'confirm', 'Pay', 'button "Delete', 'not a description'],
    ['guard', 'confirm_requests', '*pay*', 'POST /{a,b}', 'only wildcard'],
    ['redact', 'patterns', 'email', '(a', 'not a regular expression'],
  ]) {
    const others = name === 'redact' ? '[[interceptor]]\nname = "page"\n' : '';
    fs.writeFileSync(
      file,
      `[[interceptor]]\nname = "${name}"\n[interceptor.config]\n${key} = [\n'${good}',\n'${bad}',\n]\n${others}`,
    );
    const { said, status } = run('pipeline', 'check');
    assert.ok(status !== 0 && said.includes(`pipeline.toml:6: \`${key}\``) && said.includes(reason), said);
    assert.equal(said.includes('has no `redact`'), name !== 'redact', said);
  }
});

test('patterns are masked at every exit, and audit mode only records', async () => {
  const other = await site({});
  const { origin } = await site({
    '/': `<title>ann@a.test</title><a href="/to?who=bob%40b.test">Write to ann@a.test</a><input value="cy@c.test" aria-label=Copy>
      <button onclick="alert('dee@d.test')">Delete</button><p>Card 4111-1111</p><img src="${other.origin}/eve@e.test">
      <script>console.error('fay@f.test'); fetch('/api?mail=' + encodeURIComponent('gil@g.test'), { method: 'POST', body: 'hal@h.test' })</script>`,
  });
  const chain = (text) =>
    text.replace('name = "redact"', `name = "redact"\nconfig = { patterns = ["email", 'Card \\d{4}-\\d{4}'] }`);
  const proxy = await guarded(`mode = "audit"\nallow_origins = ["${origin}"]\nconfirm = ["Delete"]`, { chain });
  const replies = [
    await proxy.ok('navigate', { url: origin }),
    await proxy.ok('network_requests', { static: true }),
  ];
  const [, index] = /(\d+)\. \[POST\]/.exec(replies[1]);
  for (const [tool, given] of [
    ['browser_network_request', { index: Number(index), part: 'request-body' }],
    ['browser_console_messages', {}],
    ['browser_evaluate', { function: '() => document.documentElement.outerHTML' }],
    ['browser_tabs', { action: 'list' }],
    ['get_content', { view: 'full' }],
    ['browser_click', { target: 'Delete' }],
  ])
    replies.push((await proxy.mustCall(tool, given)).text);
  for (const reply of replies) assert.match(reply, /\[redacted\]/);
  const audit = proxy.audit();
  assert.doesNotMatch(replies + JSON.stringify(audit), /(@|%40)\w\.test|4111-/);
  assert.match(await proxy.refused('console_messages', { filename: 'log.txt' }), /No file was written/);

  assert.equal(other.sent.length, 1);
  assert.deepEqual(proxy.questions, []);
  const noted = audit.flatMap(({ decisions }) =>
    decisions.filter(({ verdict }) => verdict === 'noted').map((it) => it.subject),
  );
  assert.ok(
    [`GET ${other.origin}`, 'button "Delete"'].every((start) => noted.some((it) => it.startsWith(start))),
    String(noted),
  );
  await proxy.close();
});
