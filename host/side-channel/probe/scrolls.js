// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * Follows each scroll to its `scrollend`. The browser animates it apart from the page, so some of
 * its frames bring no event: the first few, the late ones, and those that move less than a pixel.
 * @param {import('./causes').Causes} causes
 */
function watchScrolls({ current, now, wrap }) {
  /** A scroll with nowhere to go never begins, and one that layout causes has no `scrollend`. */
  const SILENCE_MS = 100;
  /** Frames count as well as time, since a busy machine paints few. */
  const SILENT_FRAMES = 6;
  const SCROLLING_KEYS = /^(Arrow.*|Page.*|Home|End| )$/;

  const { apply } = Reflect;
  const { addEventListener } = EventTarget.prototype;
  const styleOf = getComputedStyle.bind(window);

  /** @type {Map<unknown, {root: number, at: number, frames: number}>} By scroller; null for one yet to move. */
  const moving = new Map();

  /** @param {unknown} scroller */
  function note(scroller) {
    const at = now();
    for (const [other, last] of moving) if (at - last.at > 10 * SILENCE_MS) moving.delete(other);
    moving.set(scroller, { root: current().root, at, frames: 0 });
  }

  /**
   * Whether the page, the node or anything around it scrolls smoothly by its style.
   * @param {any} start
   */
  function isSmooth(start) {
    /** @type {any} */
    let node = start instanceof Element ? start : document.documentElement;
    for (; node; node = node.assignedSlot ?? node.parentNode ?? node.host) {
      if (node instanceof Element && styleOf(node).scrollBehavior === 'smooth') return true;
    }
    return false;
  }

  for (const owner of [window, Element.prototype]) {
    for (const name of ['scroll', 'scrollBy', 'scrollIntoView', 'scrollTo']) {
      wrap(owner, name, (call, [options], self) => {
        const result = call();
        const behavior = options?.behavior;
        if (behavior === 'smooth' || (behavior !== 'instant' && isSmooth(self))) note(null);
        return result;
      });
    }
  }
  for (const name of ['scrollLeft', 'scrollTop']) {
    const property = { ...Object.getOwnPropertyDescriptor(Element.prototype, name) };
    wrap(property, 'set', (call, _args, self) => {
      call();
      if (isSmooth(self)) note(null);
    });
    Object.defineProperty(Element.prototype, name, property);
  }
  wrap(HTMLElement.prototype, 'focus', (call, [options], self) => {
    call();
    if (!options?.preventScroll && isSmooth(self) && !isInView(self)) note(null);
  });

  /** @param {Element} element */
  function isInView(element) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  }

  /** @type {Record<string, (event: any) => unknown>} */
  const LISTENERS = {
    scroll: ({ target }) => note(target),
    scrollend: ({ target }) => {
      // A scroll that was asked for after this one last moved has yet to begin.
      if ((moving.get(null)?.at ?? Infinity) < (moving.get(target)?.at ?? -Infinity)) moving.delete(null);
      moving.delete(target);
    },
    hashchange: () => isSmooth(document.querySelector(':target')) && note(null),
    keydown: (event) => {
      const [target] = event.composedPath();
      const edits = target.isContentEditable || target.matches?.('input, select, textarea');
      if (SCROLLING_KEYS.test(event.key) && !edits) note(null);
    },
    wheel: () => note(null),
  };

  /**
   * Safe to repeat. Scroll events do not leave a shadow tree, so each needs its own listeners.
   * @param {Window | ShadowRoot} root
   */
  function attach(root) {
    for (const type of root === window ? Object.keys(LISTENERS) : ['scroll', 'scrollend']) {
      apply(addEventListener, root, [type, LISTENERS[type], { capture: true, passive: true }]);
    }
  }

  /**
   * Whether a scroll caused since a time may still be under way. To be asked once a frame.
   * @param {number} since
   */
  function underWay(since) {
    for (const [scroller, last] of moving) {
      if (++last.frames > SILENT_FRAMES && now() - last.at > SILENCE_MS) moving.delete(scroller);
    }
    return [...moving.values()].some(({ root }) => root >= since);
  }

  return { attach, underWay };
}

/** @typedef {ReturnType<typeof watchScrolls>} Scrolls */

module.exports = { watchScrolls };
