// Lets upstream's tools act on a node that a page script has named, in the way that the script says.
'use strict';

const adapter = require('../adapter');
const { unlessBlocked } = require('../health/blocking');
const { frameNumbered } = require('./frames');
const { host } = require('../host');
const screen = require('../live/screen');

/**
 * @typedef {import('playwright-core').Frame} Frame
 * @typedef {import('playwright-core').Locator} Locator
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{x: number, y: number}} Point
 * @typedef {NonNullable<Parameters<Locator['click']>[0]>} Options
 *
 * @typedef {object} Spot
 * @property {number} id What the script's `element` method knows it by.
 * @property {Point} [offset] From the corner of its padding box.
 * @property {Point} [point] The same in its frame's viewport. The script vouches that the element is there and ready.
 *
 * @typedef {object} Wishes
 * @property {string} script
 * @property {number} frame
 * @property {string} [selector] For the code that upstream echoes.
 * @property {number} [zoom] For a screenshot.
 * @property {Input} [instead] What to do in place of filling, ticking or choosing.
 *
 * @typedef {{click?: true, drag?: Spot, key?: string, times?: number, fill?: string, choose?: number[]}} Input
 * @typedef {Spot & Wishes} Node
 */

/** Many libraries start a drag only once the pointer has moved a little, and follow it step by step. */
const DRAG_START_PX = 6;
const DRAG_STEPS = 4;

/** @param {string} target */
function parse(target) {
  if (!target.startsWith(adapter.NODE_PREFIX)) return undefined;
  return /** @type {Node} */ (JSON.parse(target.slice(adapter.NODE_PREFIX.length)));
}

/**
 * @param {Page} page
 * @param {Node} node
 */
function frameOf(page, node) {
  const frame = frameNumbered(page, node.frame);
  if (!frame) throw new Error('The frame of that element is gone.');
  return frame;
}

/** @type {(page: Page, node: Node) => Locator} */
const locatorOf = (page, node) => frameOf(page, node).locator(adapter.nodeSelector(node.script, node.id));

/**
 * Runs in the page. Where a point of a frame is around it, unless the frame is transformed or not on top there.
 * @type {(owner: HTMLElement, point: Point) => Point | undefined}
 */
function pointAround(owner, point) {
  const [box, style] = [owner.getBoundingClientRect(), getComputedStyle(owner)];
  const x = box.left + owner.clientLeft + parseFloat(style.paddingLeft) + point.x;
  const y = box.top + owner.clientTop + parseFloat(style.paddingTop) + point.y;
  const isPlain = Math.abs(box.width - owner.offsetWidth) + Math.abs(box.height - owner.offsetHeight) < 2;
  return isPlain && /** @type {Document} */ (owner.getRootNode()).elementFromPoint(x, y) === owner
    ? { x, y }
    : undefined;
}

/**
 * A node's point in the top frame's viewport. Without one, Playwright finds its own way there.
 * @type {(page: Page, node: Node) => Promise<Point | undefined>}
 */
async function pointOf(page, node) {
  let { point } = node;
  for (let frame = frameOf(page, node), parent; point && (parent = frame.parentFrame()); frame = parent) {
    const owner = await frame.frameElement();
    const source = `(owner) => (${pointAround})(owner, ${JSON.stringify(point)})`;
    point = await adapter.evaluateApart(parent, source, owner).finally(() => owner.dispose().catch(() => {}));
  }
  return point;
}

/** @type {(page: Page, node: Node, options: Options) => Promise<void>} */
async function hover(page, node, options) {
  const point = await pointOf(page, node);
  return point
    ? page.mouse.move(point.x, point.y)
    : locatorOf(page, node).hover({ ...options, position: node.offset });
}

/** @type {(page: Page, node: Node, options: Options) => Promise<void>} */
async function click(page, node, { modifiers = [], ...options }) {
  const point = await pointOf(page, node);
  if (!point) return locatorOf(page, node).click({ ...options, modifiers, position: node.offset ?? undefined });
  const { button, clickCount } = options;
  for (const key of modifiers) await page.keyboard.down(key);
  try {
    await page.mouse.click(point.x, point.y, { button, clickCount });
  } finally {
    for (const key of modifiers) await page.keyboard.up(key);
  }
}

/** @type {(page: Page, from: Node, to: Node, options: Options) => Promise<void>} */
async function drag(page, from, to, { timeout }) {
  const [start, end] = await Promise.all([pointOf(page, from), pointOf(page, to)]);
  if (!start || !end) {
    const options = {
      timeout,
      sourcePosition: from.offset ?? undefined,
      targetPosition: to.offset ?? undefined,
      steps: DRAG_STEPS,
    };
    return locatorOf(page, from).dragTo(locatorOf(page, to), options);
  }
  const share = Math.min(1, DRAG_START_PX / Math.hypot(end.x - start.x, end.y - start.y));
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share);
  await page.mouse.move(end.x, end.y, { steps: DRAG_STEPS });
  // What the last move has brought under the pointer hears of it only with the next.
  await page.mouse.move(end.x, end.y);
  await page.mouse.up();
}

/** @type {(page: Page, node: Node, input: Input, options: Options) => Promise<unknown>} */
async function perform(page, node, input, options) {
  if (input.click) return click(page, node, options);
  if (input.drag)
    return drag(page, node, { ...node, offset: undefined, point: undefined, ...input.drag }, options);
  if (input.fill !== undefined) return locatorOf(page, node).fill(input.fill, options);
  if (input.choose)
    return locatorOf(page, node).selectOption(
      input.choose.map((index) => ({ index })),
      options,
    );
  for (let count = 0; input.key && count < (input.times ?? 1); count++) await page.keyboard.press(input.key);
}

/**
 * A locator for the node, whose actions follow the script's wishes.
 * @type {(page: Page, node: Node) => Locator}
 */
function standIn(page, node) {
  const locator = locatorOf(page, node);
  const { instead, zoom } = node;
  /** @type {Record<string, unknown>} */
  const own = {
    node,
    click: (/** @type {Options} */ options) => click(page, node, options),
    dblclick: (/** @type {Options} */ options) => click(page, node, { ...options, clickCount: 2 }),
    hover: (/** @type {Options} */ options) => unlessBlocked(page, () => hover(page, node, options)),
    dragTo: (/** @type {Locator & {node?: Node}} */ end, /** @type {Options} */ options) =>
      end.node ? drag(page, node, end.node, options) : locator.dragTo(end, options),
  };
  // Playwright would fail a key whose form is slow or held, where a plugin is about to wait for it anyway.
  if (host.call().skip.includes('wait'))
    own.press = (/** @type {string} */ key, /** @type {Options} */ options) =>
      locator.press(key, { ...options, noWaitAfter: true });
  if (zoom) own.screenshot = (/** @type {object} */ options) => adapter.zoomedScreenshot(locator, zoom, options);
  for (const method of instead ? ['fill', 'pressSequentially', 'selectOption', 'setChecked'] : [])
    own[method] = (/** @type {unknown} */ _value, /** @type {Options} */ options) =>
      unlessBlocked(page, () => perform(page, node, instead ?? {}, options));
  return Object.assign(Object.create(locator), own);
}

/**
 * The way into a frame, as the start of a selector.
 * @param {Frame} frame
 * @returns {string}
 */
function wayInto(frame) {
  const parent = frame.parentFrame();
  if (!parent) return '';
  const siblings = parent.childFrames();
  const which = siblings.length > 1 ? ` >> nth=${siblings.indexOf(frame)}` : '';
  return `${wayInto(parent)}iframe${which} >> internal:control=enter-frame >> `;
}

/** @param {Page} page */
function watch(page) {
  adapter.resolveTargets(page, async (target) => {
    const node = parse(target);
    if (!node) return undefined;
    screen.mark(frameOf(page, node), node);
    const selector = wayInto(frameOf(page, node)) + (node.selector ?? '*');
    const named = node.selector ? page.locator(selector) : await locatorOf(page, node).normalize();
    return { locator: standIn(page, node), resolved: named.toString(), selector };
  });
}

module.exports = { frameOf, parse, watch };
