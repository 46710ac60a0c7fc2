// Assertions that the JavaScript suites share.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = Number(process.env.PWPROXY_TEST_PATIENCE_MS ?? 90_000);

/** The first truthy answer of `check`. */
export async function eventually(what, check) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(25)) {
    const found = await check();
    if (found) return found;
  }
  assert.fail(`Gave up waiting for ${what}`);
}

export const fits = (text, pattern) => (pattern instanceof RegExp ? pattern.test(text) : text.includes(pattern));

export function has(text, ...patterns) {
  for (const pattern of patterns) assert.ok(fits(text, pattern), `${pattern} is not in:\n${text}`);
}

export function lacks(text, ...patterns) {
  for (const pattern of patterns) assert.ok(!fits(text, pattern), `${pattern} is in:\n${text.slice(0, 20_000)}`);
}
