// Before it presses an element, Playwright watches it stand still for two frames. Here that same check
// is begun as the target is named, so the frames pass while Playwright makes its other preparations.
'use strict';

/**
 * Runs in the page. The early answer counts once, if it is fresh and the element has not moved since.
 * @param {any} injected Playwright's script.
 * @param {string} selector
 */
function checkEarly(injected, selector) {
  const FRESH_MS = 50;
  const usual = Object.getPrototypeOf(injected)._checkElementIsStable;
  const [element] = injected.querySelectorAll(injected.parseSelector(selector), document);
  if (typeof usual !== 'function' || !element) return;

  const place = () => JSON.stringify(element.getBoundingClientRect());
  const early = usual.call(injected, element).then(
    (/** @type {unknown} */ verdict) => verdict === true && { place: place(), at: performance.now() },
    () => false,
  );
  injected._checkElementIsStable = async (/** @type {Node} */ node) => {
    delete injected._checkElementIsStable;
    const still = node === element && (await early);
    const holds = still && element.isConnected && still.place === place();
    return (holds && performance.now() - still.at < FRESH_MS) || usual.call(injected, node);
  };
}

module.exports = { checkEarly };
