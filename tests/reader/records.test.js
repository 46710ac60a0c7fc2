// A few hundred trials of bench/records.js. PWPROXY_BIN names the binary.

import '../support/light-browser.mjs';

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const GENERATOR = fileURLToPath(new URL('../../bench/records.js', import.meta.url));

test('300 seeded actions reach no wrong record, and under 1% of good refs are refused', () => {
  assert.ok(process.env.PWPROXY_BIN, 'Set PWPROXY_BIN to a pwproxy binary, or run scripts/test.');
  const { status, stdout, stderr } = spawnSync(process.execPath, [GENERATOR, '--actions', '300'], {
    encoding: 'utf8',
    maxBuffer: 1 << 26,
    timeout: 900_000,
  });
  // It exits with 0 only if every target is met, and prints each trial that failed.
  assert.equal(status, 0, `${stderr}\n${stdout}`);
  assert.match(stdout, /^\| Wrong, of .* \| 0 \| 0 \| met \|$/m);
  assert.match(stdout, /^\| Good refs refused, of [1-9].* \| under 1% \| met \|$/m);
});
