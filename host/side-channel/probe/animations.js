// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * Finds the animations whose end can change what the page says.
 * @param {import('./causes').Causes} causes
 * @param {import('./document').Watched} watched
 */
function watchAnimations({ wrap }, { restyled, roots }) {
  /** Properties that decide whether a snapshot shows an element at all. */
  const SHOWING = /^(visibility|display|content-visibility)$/;
  /** Properties that move nothing. */
  const PAINT_ONLY = /color$|shadow$|radius$|^(background|outline|fill|stroke|text-decoration)/;
  /** An animation's start is the time of its frame, which can be just before its cause. */
  const FRAME_MS = 20;

  /** @type {WeakSet<object>} */
  const listening = new WeakSet();
  wrap(EventTarget.prototype, 'addEventListener', (call, [type], self) => {
    call();
    if (type === 'transitionend' || type === 'webkitTransitionEnd') listening.add(self ?? window);
  });

  /**
   * React listens at its root for every event, and keeps the real handlers on the elements.
   * @param {any} target
   */
  function listens(target) {
    if (target.ontransitionend) return true;
    const keys = target === window ? [] : Object.keys(target);
    const props = target[keys.find((key) => key.startsWith('__reactProps$')) ?? Symbol()];
    if (props?.onTransitionEnd || props?.onTransitionEndCapture) return true;
    return listening.has(target) && !keys.some((key) => key.startsWith('__reactContainer$'));
  }

  /**
   * Most controls have a transition for when the pointer or the focus comes and goes. Those are
   * passed over, unless they show or hide something or a script waits for them.
   * @param {string} property
   * @param {Element} element
   * @param {number} since
   */
  function matters(property, element, since) {
    if (SHOWING.test(property) || listens(element)) return true;
    /** @type {any[]} */
    const path = [window];
    for (
      let /** @type {Node | null} */ node = element;
      node;
      node = node instanceof ShadowRoot ? node.host : node.parentNode
    ) {
      path.push(node);
    }
    const scripted = path.some((node) => (restyled.get(node) ?? -Infinity) >= Math.max(since, 0));
    if (PAINT_ONLY.test(property)) return scripted && path.some(listens);
    return scripted || path.some(listens);
  }

  /**
   * The time until the first such animation ends, of those begun since a time.
   * @param {number} since
   */
  function nextEndInMs(since) {
    let soonest = Infinity;
    for (const animation of roots().flatMap((root) => root.getAnimations())) {
      const { currentTime, playbackRate, playState, startTime } = animation;
      const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
      // One that follows the scroll position has no time in milliseconds.
      if (playState !== 'running' || typeof currentTime !== 'number' || !effect?.target) continue;
      if (startTime !== null && playbackRate > 0 && Number(startTime) < since - FRAME_MS) continue;
      const property = /** @type {CSSTransition} */ (animation).transitionProperty;
      if (property && !matters(property, effect.target, since)) continue;
      const left = playbackRate < 0 ? currentTime : Number(effect.getComputedTiming().endTime) - currentTime;
      if (playbackRate !== 0) soonest = Math.min(soonest, left / Math.abs(playbackRate));
    }
    return soonest;
  }

  return { nextEndInMs };
}

module.exports = { watchAnimations };
