'use strict';

const assert = require('node:assert/strict');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');

const { Traffic } = require('../../host/side-channel/traffic');
const { DEFAULTS } = require('../../host/side-channel/wait');
const { judge } = require('../../host/side-channel/wait/verdict');

const QUIET = { nextInMs: Infinity, departureAgoMs: Infinity, background: [], unread: [] };

/** A tab whose action began at 1,000 ms and ended at 1,020, so that upstream would sleep until 1,570. */
function tab(t) {
  const [page, clock] = [new EventEmitter(), { now: 0 }];
  t.mock.method(performance, 'now', () => clock.now);
  const traffic = new Traffic(page);
  const emit = (at, event, subject) => ((clock.now = at), page.emit(event, subject));
  return {
    emit,
    traffic,
    request(at, url, { method = 'GET', type = 'fetch' } = {}) {
      const request = {
        url: () => url,
        method: () => method,
        resourceType: () => type,
        isNavigationRequest: () => type === 'document',
        redirectedFrom: () => null,
        postDataBuffer: () => null,
        failure: () => ({ errorText: 'net::ERR_ABORTED' }),
      };
      emit(at, 'request', request);
      const answer = (when, kind = 'text/plain') =>
        emit(when, 'response', { request: () => request, headers: () => ({ 'content-type': kind }) });
      return { answer, end: (when, event = 'requestfinished') => emit(when, event, request) };
    },
    at(now, report = {}, scene = {}) {
      const times = { now, began: 1000, started: 1020, asked: now - 1, sleepMs: 550, committed: 0 };
      const patience = { requestMs: 1000, departureMs: 1000 };
      const verdict = judge({ ...times, ...patience, reports: [{ ...QUIET, ...report }], traffic, ...scene });
      const names = (items) => items.map(({ kind, url }) => url ?? kind);
      return { ...verdict, busy: names(verdict.busy), leftBehind: names(verdict.leftBehind) };
    },
  };
}

test('a quiet page is not waited for', (t) => {
  assert.deepEqual(tab(t).at(1040), { busy: [], leftBehind: [], lingering: false, horizon: 1570 });
});

test("the action's request is waited for to its end, and moves the horizon as it would upstream's", (t) => {
  const { request, at } = tab(t);
  const save = request(1010, '/save');
  assert.deepEqual(at(4000).busy, ['/save']);
  save.end(4100);
  assert.deepEqual([at(4200).busy, at(4200).horizon], [[], 4650]);
});

test('requests that the action did not cause, or whose answer nobody reads, are not', (t) => {
  const { request, at } = tab(t);
  request(900, '/earlier');
  request(1010, '/clock');
  request(1010, '/beacon', { type: 'ping' });
  request(1010, '/log').answer(1015);
  request(1010, '/picture', { type: 'image' }).answer(1015);
  assert.deepEqual(at(1040).busy, ['/clock', '/log']);
  assert.deepEqual(at(1040, { background: ['/clock'], unread: ['/log'] }).busy, []);
});

test('the later rounds of a poll are not waited for, but the next step of a chain is', (t) => {
  const { request, at } = tab(t);
  request(1010, '/poll?n=1').end(1600);
  request(1700, '/poll?n=2');
  request(1700, '/details');
  assert.deepEqual(at(1800).busy, ['/details']);
});

test('a stream that answers a POST is a result, and one that answers a GET is a subscription', (t) => {
  const { request, at } = tab(t);
  request(1010, '/answer', { method: 'POST' }).answer(1015, 'text/event-stream');
  request(1010, '/feed').answer(1015, 'text/event-stream');
  assert.deepEqual(at(1040).busy, ['/answer']);
});

test("a new document's request is given a second, and then only named", (t) => {
  const { request, at } = tab(t);
  request(1200, '/long-poll');
  const loaded = { committed: 1100 };
  assert.deepEqual(at(2100, {}, loaded).busy, ['/long-poll']);
  assert.deepEqual([at(2300, {}, loaded).busy, at(2300, {}, loaded).leftBehind], [[], ['/long-poll']]);
});

test('a channel that Playwright has not reported yet holds the wait for one sleep', (t) => {
  const { at } = tab(t);
  assert.equal(at(1040, { openedChannel: true }).lingering, true);
  assert.equal(at(1600, { openedChannel: true }).lingering, false);
});

test('with a socket open, a write may be answered by a push, and a read may not', (t) => {
  for (const [method, lingers] of [
    ['POST', true],
    ['GET', false],
  ]) {
    const { emit, request, at } = tab(t);
    emit(500, 'websocket', new EventEmitter());
    request(1010, '/send', { method }).end(1030);
    assert.equal(at(1100).lingering, lingers, method);
    t.mock.restoreAll();
  }
});

test('a long timer counts only if it is due before the horizon, and a silent frame until then', (t) => {
  const { at } = tab(t);
  assert.deepEqual(
    [500, 600].map((nextInMs) => at(1040, { nextInMs }).lingering),
    [true, false],
  );
  assert.deepEqual(
    [1500, 1600].map((now) => at(now, {}, { reports: [undefined] }).lingering),
    [true, false],
  );
});

test('a navigation that ends without a document may yet become a download', (t) => {
  const { request, at } = tab(t);
  request(1010, '/report.pdf', { type: 'document' }).end(1030, 'requestfailed');
  assert.deepEqual(
    [1100, 1600].map((now) => at(now).lingering),
    [true, false],
  );
});

test('requests that never end are not remembered without limit, and end with their document', (t) => {
  const { request, traffic, at } = tab(t);
  for (let n = 0; n < 5000; n++) request(1010, `/${n}`);
  assert.ok(traffic.exchanges.size <= 2000, `${traffic.exchanges.size}`);
  traffic.abandon(undefined);
  assert.deepEqual(at(1040).busy, []);
});

test("the operation's thresholds are those that settle's manifest gives", () => {
  const manifest = fs.readFileSync(require.resolve('../../plugins/settle/plugin.toml'), 'utf8');
  const stated = [...manifest.matchAll(/properties\.(\w+)\][^[]*?default = (\d+)/g)];
  assert.deepEqual(DEFAULTS, Object.fromEntries(stated.map(([, name, value]) => [name, Number(value)])));
});
