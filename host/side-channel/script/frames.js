// The numbers by which page scripts and their plugins know frames. The top frame of any tab is 0.
'use strict';

const { randomUUID } = require('node:crypto');

const adapter = require('../adapter');
const { within } = require('../shared/within');

/** @typedef {import('playwright-core').Frame} Frame */

/** Names the map, in each isolated world, from an `<iframe>` to its frame's number. */
const OWNERS = `pwproxy.frames.${randomUUID()}`;
const INTRODUCTION_MS = 5000;

/** @type {WeakMap<Frame, number>} */
const numbers = new WeakMap();
/** @type {WeakMap<Frame, Promise<unknown>>} */
const introductions = new WeakMap();
let lastNumber = 0;

/** @param {Frame} frame */
function numberOf(frame) {
  if (frame === frame.page().mainFrame()) return 0;
  const number = numbers.get(frame) ?? ++lastNumber;
  numbers.set(frame, number);
  return number;
}

/**
 * @param {import('playwright-core').Page} page
 * @param {number} number
 */
function frameNumbered(page, number) {
  return number === 0 ? page.mainFrame() : page.frames().find((frame) => numbers.get(frame) === number);
}

/**
 * @param {Frame} parent
 * @param {Frame} child
 */
async function introduce(parent, child) {
  const owner = await child.frameElement();
  const note = `(owner) => void (self[Symbol.for('${OWNERS}')] ??= new WeakMap()).set(owner, ${numberOf(child)})`;
  await adapter.evaluateApart(parent, note, owner).finally(() => owner.dispose().catch(() => {}));
}

/**
 * Tells a frame's isolated world which of its elements holds which frame.
 * @param {Frame} parent
 */
async function introduceChildren(parent) {
  const once = (/** @type {Frame} */ child) => {
    const done = introductions.get(child) ?? within(INTRODUCTION_MS, introduce(parent, child)).catch(() => {});
    introductions.set(child, done);
    return done;
  };
  await Promise.all(parent.childFrames().map(once));
}

module.exports = { OWNERS, frameNumbered, introduceChildren, numberOf };
