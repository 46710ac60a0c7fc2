// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * Watches the document and its shadow trees for changes.
 * @param {import('./causes').Causes} causes
 * @param {(cause: import('./causes').Cause) => void} onChange
 * @param {(cause: import('./causes').Cause) => void} stir Hears of scrolling.
 * @param {import('./scrolls').Scrolls} scrolls
 * @param {import('./listeners').Listeners} listeners
 */
function watchDocument({ current, now, posted, wrap }, onChange, stir, scrolls, listeners) {
  const INPUT_EVENTS =
    'change click focusin focusout input keydown keyup pointerdown pointerout pointerover pointerup';
  /** What else can change styles or layout without touching the DOM. */
  const OTHER_EVENTS =
    'animationend beforetoggle error fullscreenchange hashchange load message resize transitionend';
  const OBSERVED = { attributes: true, characterData: true, childList: true, subtree: true };

  const { apply } = Reflect;
  const { addEventListener } = EventTarget.prototype;

  /** @type {Set<WeakRef<ShadowRoot>>} */
  const shadows = new Set();
  /** @type {WeakSet<Node>} */
  const observed = new WeakSet();
  /** @type {WeakMap<Node, number>} When an element's attributes last changed. */
  const restyled = new WeakMap();
  /** The newest causes of any change, and of a loop's adding of elements. */
  const latestRoot = { change: -Infinity, growth: -Infinity };
  let version = 0;

  const observer = new MutationObserver((records) => {
    const cause = current();
    const time = now();
    version++;
    onChange(cause);
    latestRoot.change = Math.max(latestRoot.change, cause.root);
    for (const record of records) {
      listeners.onMutation(record, cause.root);
      if (record.type === 'attributes') restyled.set(record.target, time);
      else if (cause.repeats && record.addedNodes[0]?.nodeType === 1 && record.removedNodes.length === 0) {
        latestRoot.growth = Math.max(latestRoot.growth, cause.root);
      }
    }
  });

  /** @param {Document | ShadowRoot} root */
  function observe(root) {
    if (observed.has(root)) return;
    version++;
    observed.add(root);
    observer.observe(root, OBSERVED);
    if (root === document) return;
    const shadow = /** @type {ShadowRoot} */ (root);
    shadows.add(new WeakRef(shadow));
    scrolls.attach(shadow);
  }

  wrap(Element.prototype, 'attachShadow', (call) => {
    const root = call();
    observe(root);
    return root;
  });

  const onOther = () => void version++;
  const onInput = () => {
    version++;
    // A render that was already scheduled now takes in this input too.
    posted(undefined);
  };
  const onScroll = () => {
    version++;
    stir(current());
  };

  /** Safe to repeat, and has to be: `document.open()` drops listeners, and a window can get a second document. */
  function attach() {
    /** @type {(target: EventTarget, types: string, listener: () => void) => void} */
    const listen = (target, types, listener) => {
      for (const type of types.split(' ')) apply(addEventListener, target, [type, listener, true]);
    };
    listen(window, INPUT_EVENTS, onInput);
    listen(window, OTHER_EVENTS, onOther);
    listen(window, 'scroll', onScroll);
    scrolls.attach(window);
    // An element's `load` never reaches the window.
    listen(document, 'load', onOther);
    // Observing the parser would slow down every load.
    if (document.readyState === 'loading') listen(document, 'DOMContentLoaded', attach);
    else observe(document);
  }

  /** The document, and those of its shadow trees that are known and in use. */
  function roots() {
    /** @type {(Document | ShadowRoot)[]} */
    const found = [document];
    for (const reference of shadows) {
      const root = reference.deref();
      if (!root) shadows.delete(reference);
      else if (root.isConnected) found.push(root);
    }
    return found;
  }

  /**
   * Shadow trees that the parser made never pass through `attachShadow`.
   * @param {Document | ShadowRoot} root
   */
  function discoverShadows(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const { shadowRoot } = /** @type {Element} */ (node);
      if (!shadowRoot) continue;
      observe(shadowRoot);
      discoverShadows(shadowRoot);
    }
  }

  let lastUnobservable = '';

  /** A number that rises whenever the document may look different. */
  function currentVersion() {
    discoverShadows(document);
    /** @type {unknown[]} What a script can set without any event or mutation. */
    const state = [location.href, innerWidth, innerHeight, document.hasFocus()];
    for (const root of roots()) {
      for (const field of /** @type {NodeListOf<any>} */ (root.querySelectorAll('input, textarea, option'))) {
        state.push(field.value, field.checked, field.indeterminate, field.selected, field.validity?.valid);
      }
      for (const sheet of [...root.styleSheets, ...(root.adoptedStyleSheets ?? [])]) {
        state.push(sheet.disabled, sheet.href ?? sheet.cssRules.length);
      }
      if (root.getAnimations().some((animation) => animation.playState === 'running')) version++;
    }
    const unobservable = JSON.stringify(state);
    if (unobservable !== lastUnobservable || document.readyState === 'loading') version++;
    lastUnobservable = unobservable;
    return version;
  }

  return { attach, currentVersion, latestRoot, restyled, roots };
}

/** @typedef {ReturnType<typeof watchDocument>} Watched */

module.exports = { watchDocument };
