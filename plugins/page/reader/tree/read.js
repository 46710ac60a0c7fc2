// Reads one element into its entry.

import { shadowOf } from '../dom/access.js';
import { lookOf } from '../dom/look.js';
import { DELEGATES, PRESS, kindsHeardBy } from '../dom/probe.js';
import { TABLES, WIDGETS, roleOf } from '../dom/roles.js';
import { lastResortOf, ownLabelOf, propertiesOf, statesOf, unobservableOf, valueOf } from '../dom/states.js';
import { stylingOf } from '../dom/styling.js';
import { entryOf } from './entry.js';

/** @typedef {import('./entry.js').ElementEntry} ElementEntry */

const NEVER_DRAWN = new Set(
  'script style noscript template head link meta title desc defs metadata symbol clipPath mask marker pattern filter linearGradient radialGradient colgroup source track'.split(
    ' ',
  ),
);
/** What is in these is not what they show. */
const CHILDLESS = new Set([
  'input',
  'textarea',
  'iframe',
  'frame',
  'img',
  'progress',
  'meter',
  'video',
  'audio',
  'option',
]);
export const NATIVE_FIELDS = new Set(['input', 'textarea', 'select']);

/** @type {string[]} */
const NO_NAMES = [];

/**
 * @param {ElementEntry} entry
 * @param {ShadowRoot | null} shadow
 * @returns {(ElementEntry | string)[]}
 */
function partsOf({ dom, element, tag }, shadow) {
  /** @type {(ElementEntry | string)[]} */
  const parts = [];
  if (CHILDLESS.has(tag)) return parts;
  const hidesText = (tag === 'details' && !dom.hasAttribute('open')) || tag === 'select';
  // Most elements hold only text, which is had far faster without its nodes.
  if (!shadow && !hidesText && tag !== 'slot' && dom.childElementCount === 0)
    return [dom.textContent ?? ''].filter(Boolean);
  const add = (/** @type {Node} */ node) => {
    if (node instanceof Text) return void (hidesText || parts.push(node.data));
    const child = node instanceof Element ? entryOf(node) : null;
    if (child && !NEVER_DRAWN.has(child.tag)) parts.push(child);
    return child?.dom;
  };
  const assigned = tag === 'slot' ? /** @type {HTMLSlotElement} */ (element).assignedNodes?.() : undefined;
  if (assigned?.length) assigned.forEach(add);
  else for (let node = (shadow ?? dom).firstChild; node;) node = (add(node) ?? node).nextSibling;
  return parts;
}

/**
 * Whether an element that listens does so for each of a series of children, as a list does for its items.
 * @param {ElementEntry} entry
 */
function listensForChildren(entry) {
  if (!(entry.hears & PRESS) || entry.hasText || entry.look.cursor || WIDGETS.has(entry.role)) return false;
  if (!entry.parent || entry.tag === 'svg' || TABLES.has(entry.role) || entry.role === 'row') return false;
  const [first, second] = entry.children();
  const firstClass = (/** @type {ElementEntry} */ child) => child.dom.classList[0];
  return Boolean(second) && first.tag === second.tag && firstClass(first) === firstClass(second);
}

function stylingOfRoot() {
  const dom = document.documentElement;
  return dom ? stylingOf({ dom, tag: dom.localName }, null, dom.getAttributeNames(), 0) : 0;
}

/** @param {ElementEntry} entry */
const passedOn = (entry) =>
  Number(entry.inGrid) +
  2 * Number(entry.inPaneX) +
  4 * Number(entry.inPaneY) +
  8 * Number(entry.ariaDisabled) +
  16 * Number(entry.editable) +
  32 * Number(entry.delegates) +
  64 * Number(entry.inkless) +
  128 * entry.hiding.length;

/**
 * @param {ElementEntry} entry
 * @param {Element | null} focused
 * @returns {boolean} Whether what is in it has to be read again too.
 */
export function read(entry, focused) {
  const { dom, element, parent, tag } = entry;
  const [earlierLook, earlierPassedOn] = [entry.look, passedOn(entry)];
  const attributes = dom.hasAttributes() ? dom.getAttributeNames() : NO_NAMES;
  entry.hasAttributes = attributes.length > 0;
  entry.hasAria = attributes.some((name) => name.startsWith('aria-'));
  const shadow = shadowOf(element);
  entry.parts = partsOf(entry, shadow);
  entry.hasText = entry.parts.some((part) => typeof part === 'string' && /\S/.test(part));
  entry.styling = stylingOf(entry, shadow, attributes, parent?.styling ?? stylingOfRoot());
  // A rule that a script has edited in place goes unnoticed, so only a first reading goes by the rules.
  const look = (entry.look = lookOf(entry, entry.live ? undefined : entry.styling));
  if (!look.shown) {
    entry.parts = [];
    return true;
  }

  const editable = attributes.includes('contenteditable') || (!parent && document.designMode === 'on');
  entry.editable = editable ? /** @type {HTMLElement} */ (dom).isContentEditable : Boolean(parent?.editable);
  const role = roleOf(dom, tag, parent, entry.hasAttributes);
  entry.role =
    entry.editable && !parent?.editable && (role === 'generic' || role === 'paragraph') ? 'textbox' : role;
  entry.inGrid = TABLES.has(role) ? role !== 'table' : Boolean(parent?.inGrid);
  entry.holdsUndrawn =
    Boolean(parent?.holdsUndrawn) || tag === 'canvas' || (tag === 'select' && role !== 'listbox');
  const isFixed = look.position === 'fixed';
  entry.inPaneX = look.scrollsX || (look.clips && dom.scrollLeft !== 0) || (!isFixed && Boolean(parent?.inPaneX));
  entry.inPaneY = look.clips || (!isFixed && Boolean(parent?.inPaneY));
  const stated = entry.hasAria ? dom.getAttribute('aria-disabled') : null;
  entry.ariaDisabled = stated ? stated === 'true' : Boolean(parent?.ariaDisabled);
  const escapes = parent?.hiding === 'in-flow' && (isFixed || look.position === 'absolute');
  entry.hiding = look.hiding === 'all' ? 'all' : (!escapes && parent?.hiding) || look.hiding;
  entry.inkless = entry.hasText ? look.inkless : Boolean(parent?.inkless) && !WIDGETS.has(role);

  entry.hears =
    kindsHeardBy(element, attributes) |
    (parent?.delegates || (entry.hasAria && attributes.includes('aria-haspopup')) ? PRESS : 0);
  entry.delegates = !parent?.delegates && listensForChildren(entry);
  if (entry.delegates) entry.hears = (entry.hears & ~PRESS) | DELEGATES;
  entry.focused = element === focused;
  entry.focusable = attributes.includes('tabindex') && /** @type {HTMLElement} */ (dom).tabIndex >= 0;
  entry.draggable = attributes.includes('draggable') && dom.getAttribute('draggable') === 'true';
  entry.states = statesOf(entry);
  entry.value = valueOf(entry);
  entry.properties = propertiesOf(entry);
  entry.label = ownLabelOf(entry);
  entry.lastResort = lastResortOf(entry);
  if (NATIVE_FIELDS.has(tag)) entry.unobservable = unobservableOf(dom);
  return earlierPassedOn !== passedOn(entry) || !earlierLook.equals(look);
}
