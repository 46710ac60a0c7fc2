'use strict';

const assert = require('node:assert/strict');
const { EventEmitter } = require('node:events');
const { test } = require('node:test');

const { Traffic } = require('../../host/side-channel/traffic');
const { judge } = require('../../host/side-channel/verdict');

test('a channel that Playwright has not reported yet holds the wait for one sleep', () => {
  const lingers = (openedChannel, now) => {
    const report = { openedChannel, nextInMs: Infinity, departureAgoMs: Infinity, background: [], unread: [] };
    const times = { now, began: 10, started: 20, asked: 20, sleepMs: 550, committed: 0 };
    return judge({ ...times, reports: [report], traffic: new Traffic(new EventEmitter()) }).lingering;
  };
  assert.equal(lingers(true, 40), true);
  assert.equal(lingers(true, 600), false);
  assert.equal(lingers(false, 40), false);
});
