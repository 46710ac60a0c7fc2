// A session's use of the browser, from the opening of its context to the closing, with its side channel.
'use strict';

const path = require('node:path');

const { currentCall } = require('../shared/calls');
const { claimTabs } = require('./tab-claims');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {object} Session
 * @property {(kind: string, fields?: object) => void} tell
 * @property {() => import('../shared/calls').Call} latestCall
 */

const SIDE_CHANNEL = path.dirname(__dirname) + path.sep;

/** The folders that serve the whole process, and are loaded once. */
const SHARED = ['adapter', 'entry', 'network', 'shared'].map((name) => SIDE_CHANNEL + name + path.sep);

/**
 * The side channel's modules keep what they know of a browser in their own variables. Each visit gets
 * its own copies of them, so nothing of one session can be seen from another.
 * @returns {typeof import('../index')}
 */
function loadSideChannel() {
  for (const file of Object.keys(require.cache))
    if (file.startsWith(SIDE_CHANNEL) && !SHARED.some((folder) => file.startsWith(folder)))
      delete require.cache[file];
  const loaded = require('../index');
  // Node would otherwise keep every copy for ever.
  require.cache[__filename]?.children.splice(0);
  return loaded;
}

/** @type {WeakMap<object, Visit>} By the browser as the session sees it. */
const visits = new WeakMap();

class Visit {
  #channel = loadSideChannel();
  #place;

  /**
   * @param {import('./browser').Place} place
   * @param {any} config Upstream's settings for this session.
   * @param {Session} session
   */
  constructor(place, config, { tell, latestCall }) {
    this.#place = place;
    this.context = place.context;
    const { isBorrowed, hasNeighbours, giveUp } = place;
    const call = () => currentCall() ?? latestCall();
    this.#channel.attach({ tell, giveUp, hasNeighbours, config, isOurs: !isBorrowed, call, latestCall });
    if (place.needsClaims) claimTabs(place.context, tell);
    visits.set(/** @type {object} */ (place.context.browser()), this);
  }

  /** @param {Page} page */
  static of(page) {
    return visits.get(/** @type {object} */ (page.context().browser()));
  }

  /** @param {Page} page */
  watch(page) {
    return this.#channel.watch(page);
  }

  /** @param {string} tool */
  begin(tool) {
    this.#channel.begin(tool);
  }

  /** The latest call has been answered. */
  finish() {
    this.#channel.finish();
  }

  /** @param {import('../index').Request} request */
  answer(request) {
    return this.#channel.answer(request);
  }

  /** @param {Promise<unknown>} [working] */
  end(working) {
    return this.#place.leave(working);
  }
}

module.exports = { Visit };
