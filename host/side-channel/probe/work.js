// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * Finds the signs by which an application says that it is still at work.
 * @param {import('./document').Watched} watched
 */
function watchWork({ roots }) {
  const INDICATORS = '[aria-busy=true], [role=progressbar], progress';
  const SPINNER = /spin|load|busy|progress|skeleton|throbber|wait/i;
  const CONTENT = 'a, button, canvas, embed, frame, iframe, img, input, object, select, svg, textarea, video';
  const MAIN = 'main, [role=main]';
  const WAITING = /^(loading|please wait|starting)\b.{0,40}$/i;
  const [SHELL_ELEMENTS, SPLASH_ELEMENTS] = [200, 20];
  /** A bar with a value is a gauge, unless the value has moved within this time. */
  const BAR_PATIENCE_MS = 1200;

  const now = performance.now.bind(performance);

  /** @type {WeakMap<Element, {since: number, value: string | null, moved: number}>} */
  const known = new WeakMap();
  /** @type {Set<Element>} */
  let showing = new Set();

  /** @param {Element} element */
  function isShown(element) {
    if (element.checkVisibility?.({ opacityProperty: true, visibilityProperty: true }) === false) return false;
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return right > Math.max(left, 0) && bottom > Math.max(top, 0) && left < innerWidth && top < innerHeight;
  }

  /** @param {Animation} animation */
  function spinnerOf({ effect, playState }) {
    const target = /** @type {KeyframeEffect | null} */ (effect)?.target;
    if (!target || playState !== 'running' || effect?.getTiming().iterations !== Infinity) return [];
    const words = [target, target.parentElement].flatMap((it) =>
      ['class', 'id', 'aria-label'].map((name) => it?.getAttribute(name)),
    );
    return SPINNER.test(words.join(' ')) ? [target] : [];
  }

  /** @param {HTMLElement} element */
  function isBlank(element) {
    const inner = element.getElementsByTagName('*');
    if (inner.length > SHELL_ELEMENTS || [...element.querySelectorAll(CONTENT)].some(isShown)) return false;
    const text = element.innerText.trim();
    return (text === '' || WAITING.test(text)) && ![element, ...inner].some((it) => it.shadowRoot);
  }

  function isEmptyShell() {
    if (!document.body || window !== top || document.scripts.length === 0) return false;
    return isBlank(document.querySelector(MAIN) ?? document.body);
  }

  /** What fills the window and says only that the page is loading. */
  function splashes() {
    let layer = window === top ? document.elementFromPoint(innerWidth / 2, innerHeight / 2) : null;
    while (layer instanceof HTMLElement && layer.offsetWidth * layer.offsetHeight < 0.7 * innerWidth * innerHeight)
      layer = layer.parentElement;
    const isSmall =
      layer instanceof HTMLElement &&
      layer !== document.body &&
      layer.getElementsByTagName('*').length < SPLASH_ELEMENTS;
    return layer && isSmall && WAITING.test(/** @type {HTMLElement} */ (layer).innerText.trim()) ? [layer] : [];
  }

  /**
   * @param {number} since When the action began. What showed in an earlier wait is not its doing.
   * @returns {{indicator: boolean, mayMove: boolean, shell: boolean}} `mayMove`: a new bar has yet to.
   */
  function signs(since) {
    const time = now();
    const found = roots().flatMap((root) => [
      ...root.querySelectorAll(INDICATORS),
      ...root.getAnimations().flatMap(spinnerOf),
    ]);
    const [before, result] = [showing, { indicator: false, mayMove: false, shell: since < 0 && isEmptyShell() }];
    showing = new Set([...splashes(), ...found.slice(0, SHELL_ELEMENTS).filter(isShown)]);
    for (const element of showing) {
      const value = element.getAttribute('aria-valuenow') ?? element.getAttribute('value');
      const state = (before.has(element) && known.get(element)) || { since: time, value, moved: -Infinity };
      if (value !== state.value) Object.assign(state, { value, moved: time });
      known.set(element, state);
      if (state.since < since) continue;
      const most =
        element.getAttribute('aria-valuemax') ??
        element.getAttribute('max') ??
        (element.localName === 'progress' ? 1 : 100);
      const isUnfinished = Number(value) < Number(most);
      result.indicator ||= value === null || (isUnfinished && time - state.moved < BAR_PATIENCE_MS);
      result.mayMove ||= value !== null && isUnfinished && time - state.since < BAR_PATIENCE_MS;
    }
    return result;
  }

  return { signs };
}

module.exports = { watchWork };
