// Tells password fields from others. All of this runs in the page.
'use strict';

/**
 * @typedef {HTMLInputElement | HTMLTextAreaElement} TextField
 * @typedef {{origin: string, password: boolean}} Target
 * @typedef {{shown: string, password?: {value: string, name: string}}} Filled
 */

/**
 * The fields of this document that have been passwords: "show password" changes a field's type, or
 * puts another of the same name in its place.
 * @returns {{has: (field: Element) => boolean, add: (field: Element) => void}}
 */
function passwords() {
  const key = Symbol.for('pwproxy.passwords');
  const known = Reflect.get(self, key);
  if (known) return known;
  const fields = new WeakSet();
  const names = new Set();
  const nameOf = (/** @type {Element} */ field) => field.getAttribute('name') || field.id;
  const memory = {
    has: (/** @type {Element} */ field) => fields.has(field) || names.has(nameOf(field)),
    add: (/** @type {Element} */ field) => void (fields.add(field), nameOf(field) && names.add(nameOf(field))),
  };
  Object.defineProperty(self, key, { value: memory });

  new MutationObserver((changes) => {
    for (const { target, oldValue } of changes) {
      if (oldValue?.toLowerCase() === 'password') memory.add(/** @type {Element} */ (target));
    }
  }).observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
  // The observer sees neither a replacement nor the inside of a shadow root, so look ahead of each click.
  const onClick = (/** @type {Event} */ event) => {
    for (const root of event.composedPath()) {
      if (root instanceof Document || root instanceof ShadowRoot)
        root.querySelectorAll('input[type=password]').forEach(memory.add);
    }
  };
  addEventListener('click', onClick, { capture: true, passive: true });
  return memory;
}

/** @param {Element} field */
function isPassword(field) {
  const looksLikeOne =
    (field instanceof HTMLInputElement &&
      (field.type === 'password' ||
        /\b(current|new)-password\b/i.test(field.getAttribute('autocomplete') ?? ''))) ||
    !['', 'none'].includes(getComputedStyle(field).getPropertyValue('-webkit-text-security'));
  if (looksLikeOne) passwords().add(field);
  return looksLikeOne || passwords().has(field);
}

/**
 * Where text aimed at an element ends up. It is unknown for one that hands the focus on, such as a frame.
 * @param {Element} element
 * @param {boolean} secret Whether a secret is about to be typed, which makes the field a password.
 * @returns {Target | null}
 */
function describe(element, secret) {
  const takesText = (/** @type {Element | null | undefined} */ it) =>
    it instanceof HTMLElement && (it.matches('input, textarea, select') || it.isContentEditable);
  const field = takesText(element) ? element : element.closest('label')?.control;
  if (!field || !takesText(field)) return null;
  if (secret) passwords().add(field);
  return { origin: self.origin, password: isPassword(field) };
}

/**
 * The same for a node that a page script has named.
 * @param {{script: string, id: number, secret: boolean}} node
 */
function describeNode({ script, id, secret }) {
  const element = Reflect.get(self, Symbol.for(`pwproxy.script.${script}`))?.methods.element(id);
  return element ? describe(element, secret) : null;
}

/**
 * Every element of a document, those in open shadow roots too.
 * @param {Document | ShadowRoot} root
 * @param {(element: Element) => void} visit
 */
function walk(root, visit) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const element = /** @type {Element} */ (node);
    visit(element);
    if (element.shadowRoot) walk(element.shadowRoot, visit);
  }
}

/**
 * Reads the fields that have a value, the focus, and the elements that have these refs.
 * @param {{targets: {target: string, secret?: boolean}[], shownLength: number}} options
 */
function scan({ targets, shownLength }) {
  /** @type {Filled[]} */
  const filled = [];
  /** @type {Record<string, Target | null>} */
  const found = {};
  let focusOnPassword = false;
  walk(document, (element) => {
    // A snapshot leaves this on each element to which it gives a ref.
    /** @type {{ref: string} | undefined} */
    const aria = Reflect.get(element, '_ariaRef');
    const wanted = aria && targets.find(({ target }) => target === aria.ref);
    if (wanted) found[wanted.target] = describe(element, Boolean(wanted.secret));

    if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return;
    if (/^(checkbox|radio|file|hidden|submit|button|reset|image)$/.test(element.type)) return;
    const hasFocus = /** @type {Document} */ (element.getRootNode()).activeElement === element;
    if (!element.value && !hasFocus && element.type !== 'password') return;
    const password = isPassword(element) ? { value: element.value, name: element.name } : undefined;
    focusOnPassword ||= hasFocus && Boolean(password);
    const normalized = element.value
      .replace(/[\u200b\u00ad]/g, '')
      .trim()
      .replace(/\s+/g, ' ');
    const shown = [...normalized.slice(0, 2 * shownLength)].slice(0, shownLength).join('');
    if (shown || password) filled.push({ shown, password });
  });
  return { filled, found, focusOnPassword };
}

module.exports = { describe, describeNode, passwords, scan, callees: [passwords, isPassword, describe, walk] };
