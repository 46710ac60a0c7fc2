// What is kept of one element between looks.

import { unshadowed } from '../dom/access.js';
import { Look } from '../dom/look.js';

/** What has to be done to an entry at the next refresh. Each includes those before it. */
export const [CLEAN, COMPOSE, SELF, DEEP] = [0, 1, 2, 3];

const NO_LOOK = new Look();

/**
 * What a ref stands for. It passes from one element to another when a page draws a control anew, or
 * shows a record in another row.
 */
export class Identity {
  /** Given when it is first written out. */
  id = 0;
  /** The number of the reply after which it last changed elements unseen. */
  healedAt = -1;
  /** How often what is in it has been seen to change by itself. */
  moves = 0;
  refusals = 0;
  /** @type {import('../identity/records.js').Record | undefined} What it was when it left the tree. */
  lastRecord;

  /** @param {ElementEntry} entry */
  constructor(entry) {
    this.entry = entry;
  }
}

/** What the reader keeps about one element of the page. */
export class ElementEntry {
  /** @type {ElementEntry | null} */
  parent = null;
  depth = 0;
  /** Whether it is in the tree. */
  live = false;
  dirty = DEEP;
  /** Whether something in it is dirty. */
  below = false;
  /** @type {(ElementEntry | string)[]} Its children as they are drawn, with text as it is in the DOM. */
  parts = [];
  /** How many entries it stands for, and how many children were left out to keep that bounded. */
  size = 1;
  cut = 0;

  look = NO_LOOK;
  hasText = false;
  hasAttributes = false;
  hasAria = false;
  role = 'generic';
  states = '';
  /** @type {string | undefined} */
  value;
  /** @type {string[]} */
  properties = [];
  label = '';
  lastResort = '';
  /** What it listens for. */
  hears = 0;
  focusable = false;
  focused = false;
  draggable = false;
  /** What `unobservableOf` said of a field. */
  unobservable = '';
  /** How many rows a list has that shows only some, such as `5000` or `~5000`. */
  total = '';

  // What it passes on to its children.
  styling = 0;
  inGrid = false;
  inPaneX = false;
  inPaneY = false;
  ariaDisabled = false;
  editable = false;
  holdsUndrawn = false;
  /** It listens on behalf of its children. */
  delegates = false;
  /** @type {import('../dom/hiding.js').Hiding} */
  hiding = '';
  inkless = false;

  // What depends on other elements.
  /** From `aria-labelledby`. */
  labelledName = '';
  /** From a `<label>`, a legend or a caption. */
  captionName = '';
  neighbourName = '';
  columnName = '';
  wantsNeighbour = false;

  /** @type {import('./text.js').Piece[]} What it adds to its parent. */
  pieces = [];
  /** Its text as a name. */
  spoken = '';
  /** @type {import('./node.js').Node | null} */
  node = null;
  /** @type {Identity | null} */
  identity = null;
  /** The number of the reply before which the agent last acted in it. */
  actedAt = -1;
  /** Whether its value is the agent's own. */
  typedInto = false;

  /** @param {Element} element */
  constructor(element) {
    this.element = element;
    this.dom = unshadowed(element);
    this.tag = this.dom.localName;
  }

  get unseen() {
    return this.hiding !== '' || this.inkless;
  }

  /** @param {number} level */
  mark(level) {
    this.dirty = Math.max(this.dirty, level);
    for (let outer = this.parent; outer && !outer.below; outer = outer.parent) outer.below = true;
  }

  children() {
    return this.parts.filter((part) => typeof part !== 'string');
  }

  /** It and all in it that takes part in the layout, or would if it were shown. */
  walk(/** @type {(entry: ElementEntry) => void} */ visit) {
    visit(this);
    for (const part of this.parts) if (typeof part !== 'string') part.walk(visit);
  }

  /** The node that it is, or is a part of. */
  nearestNode() {
    /** @type {ElementEntry | null} */
    let entry = this;
    while (entry && !entry.node) entry = entry.parent;
    return entry?.node ?? null;
  }
}

/** @type {WeakMap<Element, ElementEntry>} */
export const entries = new WeakMap();

/** @param {Element} element */
export function entryOf(element) {
  const known = entries.get(element);
  if (known) return known;
  const entry = new ElementEntry(element);
  entries.set(element, entry);
  return entry;
}
