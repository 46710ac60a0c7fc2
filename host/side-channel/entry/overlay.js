// What the views of a browser and of a context are made with.
'use strict';

const { EventEmitter } = require('node:events');

const LISTENING = /** @type {const} */ ([
  'on',
  'once',
  'off',
  'addListener',
  'prependListener',
  'removeListener',
  'removeAllListeners',
]);

/**
 * An object that is `real`, except for the methods in `own`. Its listeners are those of the emitter that
 * comes with it, so they hear only what is emitted there, and go when it does.
 * @template {object} T
 * @param {T} real
 * @param {object} own
 * @returns {[T, EventEmitter]}
 */
function overlay(real, own) {
  const events = new EventEmitter().setMaxListeners(0);
  const listening = LISTENING.map((name) => [
    name,
    (/** @type {unknown[]} */ ...given) => (Reflect.apply(events[name], events, given), view),
  ]);
  const methods = Object.assign(Object.create(null), Object.fromEntries(listening), own);
  const view = new Proxy(Object.create(methods), {
    get(target, key) {
      if (key in target) return target[key];
      const value = Reflect.get(real, key);
      return typeof value === 'function' && key !== 'constructor' ? value.bind(real) : value;
    },
  });
  return [view, events];
}

/**
 * Notes a tab's listeners and methods, so that all that a session adds or wraps can be taken off again.
 * @param {any} page
 * @returns {() => void}
 */
function undoLater(page) {
  /** @type {() => [string, Function][]} */
  const listeners = () =>
    page
      .eventNames()
      .flatMap((/** @type {string} */ name) =>
        page.rawListeners(name).map((/** @type {Function} */ each) => [name, each]),
      );
  const before = new Set(listeners().map(([, listener]) => listener));
  const objects = [page, page.keyboard, page.mouse].map((object) => ({ object, keys: Object.keys(object) }));
  return () => {
    for (const [name, listener] of listeners()) if (!before.has(listener)) page.off(name, listener);
    for (const { object, keys } of objects)
      for (const key of Object.keys(object))
        if (!keys.includes(key) && typeof object[key] === 'function') delete object[key];
  };
}

module.exports = { overlay, undoLater };
