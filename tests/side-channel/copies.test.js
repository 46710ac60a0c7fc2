'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { copyOfSideChannel } = require('../../host/side-channel/entry/copies');

test('each copy of the side channel answers only its own session', async () => {
  const heard = [];
  const copies = ['ann', 'bob'].map((name) => {
    const copy = copyOfSideChannel();
    copy.attach({ tell: (kind, { id }) => heard.push(`${name}: ${kind} ${id}`) });
    return copy;
  });
  for (const [id, copy] of copies.entries()) await copy.answer({ id, operation: 'none' });
  assert.deepEqual(heard, ['ann: reply 0', 'bob: reply 1']);
});
