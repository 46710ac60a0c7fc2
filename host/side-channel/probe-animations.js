// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * Finds the animations whose end can change what the page says.
 * @param {import('./probe-causes').Causes} causes
 * @param {import('./probe-document').Watched} watched
 */
function watchAnimations({ wrap }, { restyled, roots }) {
  /** Properties that no snapshot shows. Most buttons fade one of them when the pointer arrives. */
  const PAINT_ONLY = /color$|shadow$|radius$|filter$|^(background|outline|fill|stroke|text-decoration|opacity)/;
  /** An animation's start is the time of its frame, which can be just before its cause. */
  const FRAME_MS = 20;

  /** @type {WeakSet<object>} */
  const listening = new WeakSet();
  wrap(EventTarget.prototype, 'addEventListener', (call, [type], self) => {
    call();
    if (type === 'transitionend' || type === 'webkitTransitionEnd') listening.add(self ?? window);
  });

  /** @type {(target: any) => boolean} */
  const listens = (target) => listening.has(target) || Boolean(target.ontransitionend);

  /**
   * Whether a script may act when a transition ends. Frameworks listen at the root for everything,
   * so a listener further up counts only if a script began the transition.
   * @param {Element} element
   * @param {number} since
   */
  function isAwaited(element, since) {
    if (listens(element)) return true;
    let delegated = listens(window);
    let scripted = false;
    for (let /** @type {any} */ node = element; node; node = node.parentNode ?? node.host) {
      delegated ||= listens(node);
      scripted ||= (restyled.get(node) ?? -Infinity) >= Math.max(since, 0);
    }
    return delegated && scripted;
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
      if (property && PAINT_ONLY.test(property) && !isAwaited(effect.target, since)) continue;
      const left = playbackRate < 0 ? currentTime : Number(effect.getComputedTiming().endTime) - currentTime;
      if (playbackRate !== 0) soonest = Math.min(soonest, left / Math.abs(playbackRate));
    }
    return soonest;
  }

  return { nextEndInMs };
}

module.exports = { watchAnimations };
