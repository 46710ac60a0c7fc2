'use strict';

const assert = require('node:assert/strict');
const { EventEmitter } = require('node:events');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');

const { currentCall, routeStrayErrors, runFor } = require('../../host/side-channel/shared/calls');

test('work keeps its call when a later one has begun', async () => {
  const work = (tool, turns) =>
    runFor({ owner: {}, call: { tool, skip: [] } }, async () => {
      while (turns--) await turn();
      return currentCall().tool;
    });
  assert.deepEqual(await Promise.all([work('slow', 3), work('quick', 1)]), ['slow', 'quick']);
  assert.equal(currentCall(), undefined);
});

test('a stray error reaches only the session whose work raised it', async (t) => {
  const [source, heard, logged] = [new EventEmitter(), [], t.mock.method(console, 'error', () => {})];
  const owners = [{ name: 'ann' }, { name: 'bob' }];
  routeStrayErrors(() => owners, source);
  for (const owner of owners)
    runFor({ owner }, () => source.on('unhandledRejection', (reason) => heard.push(`${owner.name}: ${reason}`)));
  await turn();
  runFor({ owner: owners[1] }, () => source.emit('unhandledRejection', 'his'));
  source.emit('unhandledRejection', "nobody's");
  owners.pop();
  source.emit('uncaughtException', 'hers, since she is alone');
  assert.deepEqual(heard, ['bob: his', 'ann: hers, since she is alone']);
  assert.equal(logged.mock.callCount(), 1);
});
