// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * Why some code is running.
 * @typedef {object} Cause
 * @property {number} root When the input or script that led to it ran, on the page's clock.
 * @property {boolean} repeats Whether it descends from a loop.
 */

/**
 * Follows causes from one task to the next. Where the trail is lost, code counts as a new cause,
 * which can make a wait longer but never shorter.
 */
function followCauses() {
  /** How many turns of the microtask queue a cause outlives its callback by. */
  const MICROTASK_DEPTH = 32;

  const { apply, construct } = Reflect;
  const now = performance.now.bind(performance);
  const readEvent = Object.getOwnPropertyDescriptor(window, 'event')?.get;
  const Port = MessagePort;

  /** @type {WeakMap<object, Cause>} The cause of the events that an object will fire. */
  const targets = new WeakMap();
  /** @type {Cause | undefined} */
  let entered;
  /** @type {Cause | undefined} Schedulers yield by posting to a port, whose other end is not known. */
  let lastPost;
  let turnsLeft = 0;

  async function fade() {
    while (--turnsLeft > 0) await undefined;
    entered = undefined;
  }

  /**
   * Makes `cause` current for this task and the promises that it settles.
   * @param {Cause} cause
   */
  function enter(cause) {
    const fading = turnsLeft > 0;
    entered = cause;
    turnsLeft = MICROTASK_DEPTH;
    if (!fading) fade();
  }

  /** @returns {Cause} */
  function current() {
    if (entered) return entered;
    const fresh = { root: now(), repeats: false };
    /** @type {Event | undefined} */
    const event = readEvent && apply(readEvent, window, []);
    const target = event?.target;
    if (!target || target === window) return fresh;
    if (target instanceof Port) return targets.get(target) ?? lastPost ?? fresh;
    // All that a socket or worker says of its own accord has one cause, as old as its first word.
    if (event.type === 'message' && !targets.has(target)) targets.set(target, fresh);
    return targets.get(target) ?? fresh;
  }

  /** @type {WeakMap<object, Function>} */
  const natives = new WeakMap();

  /**
   * Puts `around` in the way of a native method, which keeps its name, length and source text.
   * @param {any} owner
   * @param {string} name
   * @param {(call: (args?: any[]) => any, args: any[], self: any) => any} around
   */
  function wrap(owner, name, around) {
    const native = owner?.[name];
    if (typeof native !== 'function') return;
    const wrapped = new Proxy(native, {
      apply: (_, self, args) => around((passed = args) => apply(native, self, passed), args, self),
    });
    natives.set(wrapped, natives.get(native) ?? native);
    Reflect.set(owner, name, wrapped);
  }

  /**
   * Shows `observe` each new instance of a native class.
   * @param {string} name
   * @param {(instance: any, args: any[]) => void} observe
   */
  function wrapClass(name, observe) {
    const native = Reflect.get(window, name);
    if (typeof native !== 'function') return;
    const wrapped = new Proxy(native, {
      construct(_, args, subclass) {
        const instance = construct(native, args, subclass);
        observe(instance, args);
        return instance;
      },
    });
    natives.set(wrapped, native);
    Reflect.set(window, name, wrapped);
    Reflect.set(native.prototype, 'constructor', wrapped);
  }

  const { toString } = Function.prototype;
  /** @type {(callback: Function) => string} */
  const sourceOf = (callback) => apply(toString, natives.get(callback) ?? callback, []);
  wrap(Function.prototype, 'toString', (_call, _args, self) => sourceOf(self));

  return {
    current,
    enter,
    now,
    sourceOf,
    wrap,
    wrapClass,
    /** @type {(target: object, cause: Cause) => void} */
    assign: (target, cause) => void targets.set(target, cause),
    /** @type {(cause: Cause | undefined) => void} */
    posted: (cause) => void (lastPost = cause),
  };
}

/** @typedef {ReturnType<typeof followCauses>} Causes */

module.exports = { followCauses };
