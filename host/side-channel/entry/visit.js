// A session's use of the browser, from the opening of its context to the closing, with its side channel.
'use strict';

const { currentCall } = require('../shared/calls');
const { copyOfSideChannel } = require('./copies');
const { claimTabs } = require('./tab-claims');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {object} Session
 * @property {(kind: string, fields?: object) => void} tell
 * @property {() => import('../shared/calls').Call} latestCall
 * @property {() => boolean} isAnotherWorking
 */

/** @type {WeakMap<object, Visit>} By the browser as the session sees it. */
const visits = new WeakMap();

class Visit {
  #channel = copyOfSideChannel();
  #place;

  /**
   * @param {import('./browser').Place} place
   * @param {any} config Upstream's settings for this session.
   * @param {Session} session
   */
  constructor(place, config, session) {
    this.#place = place;
    this.context = place.context;
    const { isBorrowed, hasNeighbours, giveUp } = place;
    const call = () => currentCall() ?? session.latestCall();
    this.#channel.attach({ ...session, giveUp, hasNeighbours, config, isOurs: !isBorrowed, call });
    if (place.needsClaims) claimTabs(place.context, session.tell);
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
