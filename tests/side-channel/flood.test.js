'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { BURST, PER_SECOND, floodGate } = require('../../host/side-channel/health/flood');

const admitted = (admits, count) => Array.from({ length: count }, admits).filter(Boolean).length;

test('beside a neighbour, a burst passes, then a steady few, and the rest are counted', (t) => {
  t.mock.timers.enable({ apis: ['setTimeout', 'Date'] });
  const counts = [];
  const admits = floodGate(
    () => true,
    (count) => counts.push(count),
  );
  assert.equal(admitted(admits, BURST + 7), BURST);
  t.mock.timers.tick(1000);
  assert.equal(admitted(admits, PER_SECOND + 3), PER_SECOND);
  t.mock.timers.tick(3_600_000);
  assert.deepEqual(counts, [7, 3]);
  assert.equal(admitted(admits, 2 * BURST), BURST);
});

test('a session that is alone loses nothing', () => {
  assert.equal(
    admitted(
      floodGate(() => false, assert.fail),
      10 * BURST,
    ),
    10 * BURST,
  );
});
