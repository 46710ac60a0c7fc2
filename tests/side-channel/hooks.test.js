// Each private name is renamed in turn, all through a copy of the real Playwright MCP.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');

const { HOOKS } = require('../../host/side-channel/adapter/hooks');
const { UPSTREAM, startEntry } = require('./support');

const { version } = require(path.join(UPSTREAM, 'package.json'));
const CORE = path.dirname(require.resolve('playwright-core/package.json', { paths: [UPSTREAM] }));

/** Names that Playwright's own code needs for other things too are taken off the one object instead. */
const OTHERWISE = {
  program: ['utilsBundle.js', /$/, '\nmodule.exports = { ...module.exports, program: undefined };'],
  context: ['coreBundle.js', 'page[tabSymbol] = this;', 'page[tabSymbol] = Object.create(this, { context: {} });'],
  config: [
    'coreBundle.js',
    'page[tabSymbol] = this;',
    'page[tabSymbol] = Object.create(this, { context: { value: Object.create(context, { config: {} }) } });',
  ],
  tabs: ['coreBundle.js', /\btabs\(\)/g, 'renamed()'],
};

/** @returns The copy's `cli.js`. */
function upstreamWith(t, file, from, to) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'upstream'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  for (const name of ['cli.js', 'package.json'])
    fs.copyFileSync(path.join(UPSTREAM, name), path.join(folder, name));
  const core = path.join(folder, 'node_modules/playwright-core');
  fs.cpSync(CORE, core, { recursive: true, filter: (source) => !/(vite|types)$/.test(source) });
  const source = fs.readFileSync(path.join(core, 'lib', file), 'utf8');
  assert.notEqual(source.replace(from, to), source);
  fs.writeFileSync(path.join(core, 'lib', file), source.replace(from, to));
  return path.join(folder, 'cli.js');
}

const PAGE = `data:text/html,<button onclick="this.append(' pressed')">Press</button>`;

/** Clicks in the second of two tabs, and gives what the side channel then reads. */
async function clickAndLook(session) {
  await session.call('browser_navigate', { url: 'data:text/html,The other tab' });
  await session.call('browser_tabs', { action: 'new', url: PAGE });
  const ref = /button "Press".*ref=(\w+)/.exec((await session.operate('snapshot')).ok.tree)[1];
  assert.equal((await session.call('browser_click', { target: ref })).isError, false);
  return (await session.operate('snapshot')).ok.tree;
}

test('the pinned version has every hook', async (t) => {
  const session = await (await startEntry(t, path.join(UPSTREAM, 'cli.js'))).open();
  assert.match(await clickAndLook(session), /Press pressed/);
  const { ok } = await session.operate('hooks');
  assert.deepEqual(ok, { version, found: HOOKS.map(({ name }) => name), missing: [] });
});

test("a tab is found whatever upstream's symbol for it is called", async (t) => {
  const entry = await startEntry(t, upstreamWith(t, 'coreBundle.js', /tabSymbol/g, 'renamed'));
  assert.match(await clickAndLook(await entry.open()), /Press pressed/);
});

for (const { name, without } of HOOKS) {
  test(`without \`${name}\`, ${without ?? 'upstream is refused'}`, async (t) => {
    const change = OTHERWISE[name] ?? ['coreBundle.js', new RegExp(`\\b${name}\\b`, 'g'), `${name}Renamed`];
    const { greeting, open } = await startEntry(t, upstreamWith(t, ...change));
    if (without) {
      const session = await open();
      assert.match(await clickAndLook(session), /Press pressed/);
      assert.deepEqual((await session.operate('hooks')).ok.missing, [{ name, without }]);
      return;
    }
    const reason = greeting.reason ?? (await (await open()).call('browser_navigate', { url: PAGE })).text;
    assert.ok(
      reason.startsWith(`pwproxy cannot work with Playwright MCP ${version}, which has no \`${name}\``),
      reason,
    );
  });
}
