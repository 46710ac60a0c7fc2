'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { viewOfBrowser } = require('../../host/side-channel/entry/browser-view');
const { TabOwners } = require('../../host/side-channel/entry/tab-owners');
const { FakeBrowser, settled } = require('./fakes');

/** A person's browser, with one tab of theirs. */
function profile(claim) {
  const browser = new FakeBrowser();
  const real = browser.profile;
  const persons = real.appear();
  const tabs = new TabOwners(real, { claimed: claim?.(real) });
  const join = (session, isFirst = false, guardsOrigins = false) =>
    viewOfBrowser(browser, tabs, { owner: {}, session, isFirst, isOurs: false, keepsTabs: isFirst, guardsOrigins })
      .context;
  return { browser, real, persons, join };
}

test("a tab is its opener's, and otherwise the first session's, even when tabs open at once", async () => {
  const { real, persons, join } = profile();
  const [first, ann, bob] = [join('first', true), join('ann'), join('bob')];
  const opening = [ann.newPage(), bob.newPage()];
  const meanwhile = real.appear();
  const [anns, bobs] = await Promise.all(opening);
  const popup = real.appear(bobs);
  await settled();
  assert.deepEqual(first.pages(), [persons, meanwhile]);
  assert.deepEqual(ann.pages(), [anns]);
  assert.deepEqual(bob.pages(), [bobs, popup]);
  assert.equal(popup.context(), bob);
});

test('a first session that joins while another opens a tab does not take it', async () => {
  const { persons, join } = profile();
  const opening = join('ann').newPage();
  await null;
  await null;
  const first = join('first', true);
  await opening;
  await settled();
  assert.deepEqual(first.pages(), [persons]);
});

test('a session hears only of its own tabs', async () => {
  const { real, persons, join } = profile();
  const [first, ann] = [join('first', true), join('ann')];
  const heard = [];
  for (const [name, view] of Object.entries({ first, ann }))
    for (const event of ['console', 'response']) view.on(event, ({ text }) => heard.push(`${name}: ${text}`));
  const anns = await ann.newPage();
  real.emit('console', { page: () => anns, text: 'logged' });
  real.emit('response', { frame: () => ({ page: () => persons }), text: 'answered' });
  real.emit('console', { page: () => null, text: "a service worker's" });
  assert.deepEqual(heard, ['ann: logged', 'first: answered']);
});

test("a route passes over other sessions' requests, and over one with no tab unless origins are guarded", async () => {
  const { real, persons, join } = profile();
  const ann = join('ann');
  const anns = await ann.newPage();
  await ann.route('**', () => 'routed');
  const from = (page) => real.routes[0]({ fallback: () => 'passed' }, { frame: () => ({ page: () => page }) });
  assert.deepEqual([from(anns), from(persons), from(undefined)], ['routed', 'passed', 'passed']);
  await ann.unroute('**');
  await join('guarded', false, true).route('**', () => 'blocked');
  assert.equal(from(undefined), 'blocked');
});

test('a further session takes away its tabs, routes, scripts and listeners, and no more', async () => {
  const { browser, real, persons, join } = profile();
  const listeners = () => real.eventNames().map((name) => [name, real.listenerCount(name)]);
  const bob = join('bob');
  await bob.addInitScript('shared');
  const [bobs, before] = [await bob.newPage(), listeners()];
  const ann = join('ann').on('console', () => {});
  await Promise.all([
    ann.newPage(),
    ann.route('**', () => {}),
    ann.addInitScript('shared'),
    ann.addInitScript('own'),
  ]);
  assert.deepEqual(real.scripts, ['shared', 'own']);

  await ann.browser().close();
  await settled();
  assert.deepEqual([real.pages(), real.scripts, real.routes], [[persons, bobs], ['shared'], []]);
  assert.deepEqual(listeners(), before);
  assert.equal(browser.isClosed || real.isClosed, false);
});

test("the first session leaves the person's tabs open, and as it found them", async () => {
  const { real, persons, join } = profile();
  const first = join('first', true);
  persons.on('download', () => {}).title = () => 'wrapped';
  await first.close();
  assert.deepEqual([persons.isClosed(), persons.eventNames(), persons.title], [false, [], undefined]);
  assert.equal(persons.context(), real);
  assert.deepEqual(join('next', true).pages(), [persons]);
});

test('a tab from an earlier process goes back to the session that opened it', () => {
  let left;
  const { persons, join } = profile((real) => new Map([[(left = real.appear()), 'ann']]));
  assert.deepEqual(join('first', true).pages(), [persons]);
  assert.deepEqual(join('bob').pages(), []);
  assert.deepEqual(join('ann').pages(), [left]);
});

test('a session cannot take its neighbours offline, and sees only its own contexts', async () => {
  const { real, join } = profile();
  const alone = join('alone', true);
  await alone.setOffline(true);
  assert.throws(() => join('ann'), /has taken this browser profile offline/);
  await alone.close();
  assert.equal(real.offline, false);
  const first = join('first', true);
  const ann = join('ann');
  assert.throws(() => first.setOffline(true), /would go offline too/);
  const own = await ann.browser().newContext();
  assert.equal(first.browser().contexts().length, 1);
  assert.ok(ann.browser().contexts()[1] === own);
});
