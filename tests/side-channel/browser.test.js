'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { SharedBrowser } = require('../../host/side-channel/entry/browser');
const { FakeBrowser, settled } = require('./fakes');

const [KEEP_MS, CLOSE_MS] = [60_000, 10_000];

function wishes(browser = {}, others = {}) {
  const config = {
    browser: { isolated: true, launchOptions: { headless: true }, contextOptions: {}, ...browser },
  };
  return {
    session: 'one',
    claims: {},
    config,
    options: {},
    borrowed: true,
    warm: true,
    keepMs: KEEP_MS,
    closeMs: CLOSE_MS,
    ...others,
  };
}

function entry(t) {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const [started, causes] = [[], []];
  const startBrowser = async () => started[started.push(new FakeBrowser()) - 1];
  const pass = async (milliseconds) => {
    await settled();
    t.mock.timers.tick(milliseconds);
    await settled();
  };
  return { started, causes, pass, browser: new SharedBrowser({ startBrowser }, (cause) => causes.push(cause)) };
}

test('only a headless browser of our own is started ahead of need', async (t) => {
  const { started, browser } = entry(t);
  for (const unfit of [
    wishes({}, { warm: false }),
    wishes({ launchOptions: { headless: false } }),
    wishes({ cdpEndpoint: 'ws://127.0.0.1:1' }),
    wishes({ remoteEndpoint: 'ws://127.0.0.1:1' }),
    wishes({ isolated: false, userDataDir: 'profile' }),
  ])
    browser.warm(unfit);
  await settled();
  assert.equal(started.length, 0);
  browser.warm(wishes());
  browser.warm(wishes());
  await settled();
  assert.deepEqual(
    started.map(({ made }) => made.length),
    [1],
  );
});

test('the spare goes to one session, looks empty, and is made again', async (t) => {
  const { started, pass, browser } = entry(t);
  browser.warm(wishes());
  await settled();
  const [spareTab] = started[0].made[0].pages();
  const [one, two] = await Promise.all([1, 2].map(() => browser.enter(wishes(), false, {})));
  assert.deepEqual(one.context.pages(), []);
  assert.equal(await one.context.newPage(), spareTab);
  assert.notEqual(await two.context.newPage(), spareTab);
  await pass(2000);
  assert.equal(started[0].made.length, 3);
});

test('a session with another device does not get the spare', async (t) => {
  const { browser } = entry(t);
  browser.warm(wishes());
  const { context } = await browser.enter(wishes({ contextOptions: { isMobile: true } }), true, {});
  assert.deepEqual(context.options, { isMobile: true });
});

test('a browser is stopped once it has been unused for long enough, and not before', async (t) => {
  const { started, pass, browser } = entry(t);
  browser.warm(wishes());
  await pass(KEEP_MS - 1);
  const place = await browser.enter(wishes(), true, {});
  await pass(2 * KEEP_MS);
  await place.leave();
  await pass(KEEP_MS - 1);
  assert.deepEqual([started.length, started[0].isClosed], [1, false]);
  await pass(1);
  assert.equal(started[0].isClosed, true);
});

test('a profile is let go with its last session, and has one device', async (t) => {
  const { started, browser } = entry(t);
  const onProfile = (contextOptions = {}) => wishes({ isolated: false, userDataDir: 'profile', contextOptions });
  const [first, second] = [
    await browser.enter(onProfile(), true, {}),
    await browser.enter(onProfile(), false, {}),
  ];
  await assert.rejects(browser.enter(onProfile({ isMobile: true }), false, {}), /another device or viewport/);
  assert.deepEqual([first.isBorrowed, first.hasNeighbours()], [true, true]);
  await first.leave();
  assert.deepEqual([started[0].isClosed, second.hasNeighbours()], [false, false]);
  await second.leave();
  assert.deepEqual(
    started.map(({ isClosed }) => isClosed),
    [true],
  );
});

test('on a Playwright server, a further session has a context of its own', async (t) => {
  const { browser } = entry(t);
  const remote = wishes({ isolated: false, remoteEndpoint: 'ws://127.0.0.1:1' });
  const places = [await browser.enter(remote, true, {}), await browser.enter(remote, false, {})];
  assert.deepEqual(
    places.map(({ isBorrowed }) => isBorrowed),
    [true, false],
  );
});

test('after the browser dies its contexts are closed, and the next session gets another', async (t) => {
  const { started, browser } = entry(t);
  const { context } = await browser.enter(wishes(), true, {});
  await started[0].close();
  assert.equal(context.isClosed(), true);
  await browser.enter(wishes(), true, {});
  assert.equal(started.length, 2);
});

test('a context that will not close has the browser given up', async (t) => {
  const { started, causes, pass, browser } = entry(t);
  const place = await browser.enter(wishes(), true, {});
  started[0].made[0].close = () => new Promise(() => {});
  place.leave();
  await pass(CLOSE_MS - 1);
  assert.deepEqual(causes, []);
  await pass(1);
  assert.match(causes.join(), /would not close within 10 s/);
});

test("a call that goes on acting in a person's tab has the connection cut", async (t) => {
  const { causes, pass, browser } = entry(t);
  const attached = wishes({ isolated: false, cdpEndpoint: 'ws://127.0.0.1:1' });
  const [first] = [await browser.enter(attached, true, {}), await browser.enter(attached, false, {})];
  first.leave(new Promise(() => {}));
  await pass(CLOSE_MS);
  assert.match(causes.join(), /call would not end/);
});
