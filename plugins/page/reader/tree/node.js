// A node of the tree that the agent is shown. It never changes, so an earlier tree is kept by keeping
// its root, and two trees share all that is the same in them.

/**
 * @typedef {import('./entry.js').ElementEntry} ElementEntry
 * @typedef {import('./entry.js').Identity} Identity
 *
 * @typedef {object} Shape
 * @property {string} role
 * @property {string} name
 * @property {'content' | 'label' | 'guess'} namedBy
 * @property {string} states
 * @property {string[]} properties Names and values in turn.
 * @property {(Node | string)[]} children
 * @property {number[] | null} joins
 * @property {boolean} isControl
 * @property {string} source What tells it from another and is not shown, such as a frame's address.
 */

let lastStamp = 0;

/** @type {(one: unknown[] | null, other: unknown[] | null) => boolean} */
function isSameList(one, other) {
  if (one === other) return true;
  if (!one || one.length !== other?.length) return false;
  for (let index = 0; index < one.length; index++) if (one[index] !== other[index]) return false;
  return true;
}

export class Node {
  /** @type {import('../identity/records.js').Series | null | undefined} Found when first needed. */
  series;
  /** @type {string[] | undefined} */
  kindsWithin;

  /**
   * @param {ElementEntry} entry
   * @param {Identity} identity
   * @param {Shape} shape
   */
  constructor(entry, identity, { role, name, namedBy, states, properties, children, joins, isControl, source }) {
    this.entry = entry;
    this.identity = identity;
    this.role = role;
    this.name = name;
    this.namedBy = namedBy;
    this.states = states;
    this.properties = properties;
    this.children = children;
    this.joins = joins;
    this.isControl = isControl;
    this.source = source;
    /** No node in it was made later. */
    this.stamp = ++lastStamp;
    this.size = 1;
    this.holdsControl = false;
    this.lines = 1 + properties.length / 2;
    for (const child of children) {
      const isText = typeof child === 'string';
      this.lines += isText ? 1 : child.lines;
      this.size += isText ? 0 : child.size;
      this.holdsControl ||= !isText && (child.isControl || child.holdsControl);
    }
    if (this.onlyText() !== undefined) this.lines = 1;
  }

  /** The text that stands on its own line, after the colon. */
  onlyText() {
    const [first] = this.children;
    return this.children.length === 1 && typeof first === 'string' && this.properties.length === 0
      ? first
      : undefined;
  }

  /** @param {Shape} shape */
  is(shape) {
    return (
      this.role === shape.role &&
      this.name === shape.name &&
      this.namedBy === shape.namedBy &&
      this.states === shape.states &&
      this.source === shape.source &&
      isSameList(this.children, shape.children) &&
      isSameList(this.properties, shape.properties) &&
      isSameList(this.joins, shape.joins)
    );
  }

  /** @param {string} state */
  has(state) {
    return this.states.includes(`[${state}]`);
  }

  /** @param {string} name */
  property(name) {
    const at = this.properties.findIndex((it, index) => it === name && index % 2 === 0);
    return at < 0 ? undefined : this.properties[at + 1];
  }

  nodes() {
    return this.children.filter((child) => typeof child !== 'string');
  }

  /**
   * From this node down to the first that fits.
   * @param {(node: Node) => boolean} fits
   * @returns {Node[] | undefined}
   */
  pathTo(fits) {
    if (fits(this)) return [this];
    for (const child of this.children) {
      const path = typeof child !== 'string' && child.pathTo(fits);
      if (path) return [this, ...path];
    }
    return undefined;
  }

  /**
   * It and those in it that fit, in order.
   * @param {(node: Node) => boolean} fits
   * @param {Node[]} found
   */
  all(fits, found = []) {
    if (fits(this)) found.push(this);
    for (const child of this.children) if (typeof child !== 'string') child.all(fits, found);
    return found;
  }
}
