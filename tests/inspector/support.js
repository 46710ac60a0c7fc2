// `pwproxy watch`, and a person's Chromium that looks at it. PWPROXY_BIN names the binary.

import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach } from 'node:test';

import { chromium, expect as plainExpect } from '@playwright/test';
import axe from 'axe-core';

import { undoAll } from '../../bench/lib/cleanup.js';
import { browserPath, newHome, proxyCommand, startProxy } from '../../bench/lib/servers.js';
import { startWatch } from '../../bench/lib/watch.js';

const PATIENCE_MS = Number(process.env.PWPROXY_TEST_PATIENCE_MS ?? 60_000);

export const expect = plainExpect.configure({ timeout: PATIENCE_MS });
export const home = newHome();
export const watch = await startWatch(home);

const browser = await chromium.launch({ executablePath: browserPath() });
// Chrome lets every page write to the clipboard, and the headless shell has to be told to.
const context = await browser.newContext({ viewport: { width: 1400, height: 860 }, permissions: ['clipboard-write'] });
context.setDefaultTimeout(PATIENCE_MS);

const agents = [];
const faults = [];
context.on('weberror', (error) => faults.push(error.error().stack));
context.on(
  'console',
  (line) => /Content Security Policy|TrustedHTML/.test(line.text()) && faults.push(line.text()),
);
context.on(
  'request',
  (request) => /^(data:|http:\/\/localhost:)/.test(request.url()) || faults.push(request.url()),
);

afterEach(async () => {
  await Promise.all(context.pages().map((page) => page.close()));
  assert.deepEqual(faults.splice(0), []);
});

after(async () => {
  await Promise.all([browser, watch, ...agents].map((it) => it.close()));
  undoAll();
});

/** A proxy of its own over stdio, with one new session. */
export async function startAgent(options = {}) {
  const agent = await startProxy({ home, ...options });
  agents.push(agent);
  const listed = () => JSON.parse(proxyCommand(home, ['sessions', 'list', '--json'])).map((it) => it.session_id);
  const before = listed();
  await agent.mustCall(...(options.server ? ['echo', {}] : ['browser_tabs', { action: 'list' }]));
  return Object.assign(agent, { session: listed().find((id) => !before.includes(id)) });
}

/** Opens the inspector with the control key, and more in its query. */
export async function open(query = {}, link = watch.link) {
  const address = new URL(link);
  for (const [name, value] of Object.entries(query)) address.searchParams.set(name, value);
  const page = await context.newPage();
  await page.goto(address.href);
  return Object.assign(page, {
    rows: page.getByRole('option'),
    current: page.locator('.row.current'),
    details: page.getByRole('tabpanel'),
    live: page.getByRole('region', { name: 'Live view' }),
    box: (name) => page.getByRole('region', { name, exact: true }).locator('pre'),
    button: (name) => page.getByRole('button', { name, exact: typeof name === 'string' }),
    tab: (name) => page.getByRole('tab', { name }).click(),
  });
}

/** The colour in the middle of the live view, to the nearest of `red`, `green` and `blue`. */
export function colourOf(page) {
  return page.locator('canvas').evaluate((canvas) => {
    const [red, green, blue] = canvas
      .getContext('2d')
      .getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
    return canvas.hidden ? 'none' : Object.entries({ red, green, blue }).sort(([, a], [, b]) => b - a)[0][0];
  });
}

/** Has axe-core check the page, light and dark. PWPROXY_TEST_SHOTS names a folder for pictures of it. */
export async function audit(page, name) {
  await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => globalThis.axe.run({ preload: false }));
    const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    const found = serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    const folder = process.env.PWPROXY_TEST_SHOTS;
    if (folder) {
      mkdirSync(folder, { recursive: true });
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), caret: 'initial' });
    }
    assert.deepEqual(found, [], `${name}, ${colorScheme}`);
  }
}
