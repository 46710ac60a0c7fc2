// A person has taken over: their mouse and keyboard go to the current tab, and new tabs become current.
'use strict';

const action = require('../action');
const adapter = require('../adapter');
const { unlessBlocked } = require('../health/blocking');
const { within } = require('../shared/within');
const { followCurrentTab } = require('../health/foreground');
const typing = require('./person-typing');
const { reportWithheld } = require('../reports');
const session = require('../session');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {'left' | 'middle' | 'right'} Button
 * @typedef {{type: 'move', x: number, y: number}
 *   | {type: 'down' | 'up', x: number, y: number, button: Button, clicks: number}
 *   | {type: 'wheel', x: number, y: number, dx: number, dy: number}
 *   | {type: 'keydown' | 'keyup', key: string}
 *   | {type: 'text', text: string}
 *   | {type: 'dialog', accept: boolean, text?: string}} Input
 */

/** A busy page gets its input late, and holds up what follows for no longer than this. */
const INPUT_MS = 2000;

let hasBrowser = false;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
/** @type {Map<string, () => Promise<void>>} How to let go of each key and button that is down. */
const held = new Map();

/**
 * @template T
 * @param {() => Promise<T>} work
 */
function inOrder(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

/** @type {(page: Page, send: () => Promise<void>) => Promise<unknown>} */
const deliver = (page, send) => within(INPUT_MS, unlessBlocked(page, send));

/** @param {string} name */
async function letGo(name) {
  const release = held.get(name);
  held.delete(name);
  if (release) await within(INPUT_MS, release()).catch(() => {});
}

/** @param {string} key `a` may come up as `A`. */
const nameOfKey = (key) => `key ${key.toLowerCase()}`;

/** @type {(page: Page, key: string) => Promise<void>} */
async function press(page, key) {
  const isDown = (/** @type {string} */ modifier) => held.has(nameOfKey(modifier));
  const isCharacter = [...key].length === 1;
  // Many layouts make characters with AltGr or Option, which Playwright would take for a shortcut.
  const isComposed = isCharacter && (isDown('AltGraph') || (isDown('Alt') && !/[a-z\d]/i.test(key)));
  if (isComposed || (isCharacter && !['Control', 'Meta', 'Alt'].some(isDown))) typing.add(key);
  else await typing.noteKey(key);
  if (isComposed) return void (await deliver(page, () => page.keyboard.insertText(key)));
  // The person's system may not be the browser's.
  const own = key === 'Meta' ? 'ControlOrMeta' : key;
  try {
    await deliver(page, () => page.keyboard.down(own));
    held.set(nameOfKey(key), () => page.keyboard.up(own));
  } catch {
    // Playwright knows only the keys of a US keyboard.
    if (isCharacter) await deliver(page, () => page.keyboard.insertText(key));
  }
}

/** @type {(page: Page, event: Input) => Promise<unknown>} */
async function perform(page, event) {
  if ('x' in event) await deliver(page, () => page.mouse.move(event.x, event.y));
  switch (event.type) {
    case 'down': {
      const options = { button: event.button, clickCount: event.clicks };
      await typing.pause();
      held.set(event.button, () => page.mouse.up(options));
      return deliver(page, () => page.mouse.down(options));
    }
    case 'up':
      return unlessBlocked(page, () => letGo(event.button));
    case 'wheel':
      return deliver(page, () => page.mouse.wheel(event.dx, event.dy));
    case 'keydown':
      return press(page, event.key);
    case 'keyup':
      return letGo(nameOfKey(event.key));
    case 'text':
      typing.add(event.text);
      return deliver(page, () => page.keyboard.insertText(event.text));
    case 'dialog':
      if (event.accept && event.text) typing.add(event.text);
      await typing.pause();
      return adapter.answerModal(page, event.accept, event.text);
  }
}

async function takeOver() {
  if (!session.livePage()) return undefined;
  hasBrowser = true;
  followCurrentTab();
  await inOrder(typing.begin);
  return null;
}

/** @param {{events: Input[]}} args */
function input({ events }) {
  return inOrder(async () => {
    for (const event of events) {
      const page = session.livePage();
      if (!page || !hasBrowser) return undefined;
      // A press may close its tab. Playwright's words for a failure could hold what was typed.
      await perform(page, event).catch(() => {});
    }
    return null;
  });
}

/** Answers with the texts to conceal. */
function handBack() {
  hasBrowser = false;
  return inOrder(async () => {
    await Promise.all([...held.keys()].map(letGo));
    action.begin('person');
    const { typed, withheld } = await typing.end();
    if (typed.length > 0) await within(INPUT_MS, Promise.allSettled(session.pages().map(adapter.forgetRequests)));
    if (withheld > 0) reportWithheld(withheld);
    return typed;
  });
}

/** @param {Page} page */
async function show(page) {
  await adapter.select(page);
  followCurrentTab();
}

/**
 * A sign-in often opens a window of its own, and closes it when it is done.
 * @param {Page} page
 * @param {() => void} onSwitched
 */
function watch(page, onSwitched) {
  page.on('framenavigated', typing.follow);
  if (!hasBrowser) return;
  page.frames().forEach(typing.follow);
  const before = session.pages().find(adapter.isCurrent);
  const switchTo = (/** @type {Page | undefined} */ tab) =>
    setImmediate(() => hasBrowser && tab && show(tab).then(onSwitched, () => {}));
  switchTo(page);
  page.once('close', () => switchTo(before));
}

module.exports = { handBack, input, takeOver, watch };
