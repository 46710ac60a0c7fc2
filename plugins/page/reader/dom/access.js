// Ways through the DOM that hold across shadow roots, and that a page's markup cannot bend.

/** @type {WeakMap<Element, ShadowRoot>} Handed over by the probe. */
export const closedRoots = new WeakMap();

/**
 * A form's fields shadow its properties, in every world: `<input name="matches">` hides the method.
 * @template {Element} T
 * @param {T} element
 * @returns {T}
 */
export function unshadowed(element) {
  if (!(element instanceof HTMLFormElement)) return element;
  return new Proxy(element, {
    get(form, name) {
      const value = Reflect.get(HTMLFormElement.prototype, name, form);
      return typeof value === 'function' ? value.bind(form) : value;
    },
  });
}

/** @param {Element} element */
export function shadowOf(element) {
  return unshadowed(element).shadowRoot ?? closedRoots.get(element) ?? null;
}

/**
 * The element that a node is drawn in.
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const own = /** @type {Element} */ (node instanceof Element ? unshadowed(node) : node);
  const parent = own.assignedSlot ?? (node instanceof ShadowRoot ? node : own.parentNode);
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/**
 * @param {Element} outer
 * @param {Node | null} inner
 */
export function holds(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner === outer;
}

/** What scrolls when the page does. */
export const page = () => document.scrollingElement ?? document.documentElement;

export function focusedElement() {
  let focused = document.activeElement;
  for (let inner; focused && (inner = shadowOf(focused)?.activeElement);) focused = inner;
  return focused === document.body ? null : focused;
}

/** @param {{x: number, y: number}} point */
export function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit; hit = inner)
    if (!holds(hit, inner)) break;
  return hit;
}

/**
 * The elements that an attribute such as `aria-labelledby` lists.
 * @param {Element} element
 * @param {string} attribute
 */
export function listedIn(element, attribute) {
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  const root = /** @type {Document} */ (element.getRootNode());
  return ids.flatMap((id) => root.getElementById?.(id) ?? []);
}

/** @param {string} text */
export function oneLine(text) {
  return text.replace(/\s+/g, ' ').trim();
}
