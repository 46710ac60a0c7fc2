// Decides what an entry adds to the tree: a node, its children's pieces alone, or nothing.

import { DELEGATES, DRAG, DROP, HOVER, PRESS } from '../dom/probe.js';
import { CELLS, FIELDS, NAMED_BY_CONTENT, NEVER_NAMED, PICTURES, TICKS, WIDGETS } from '../dom/roles.js';
import { statedValueOf } from '../dom/states.js';
import { Identity } from './entry.js';
import { guessName, stateOfIcon } from './guess.js';
import { Node } from './node.js';
import { BLOCK_EDGE, LINE_BREAK, append, asName, childrenOf, laidOut } from './text.js';

/**
 * @typedef {import('./entry.js').ElementEntry} ElementEntry
 * @typedef {import('./text.js').Piece} Piece
 * @typedef {import('./node.js').Shape} Shape
 */

/** Longer content is prose, and is shown as such. */
const MAX_NAME = 900;
/** A button with more text than this, and controls in it, is a card. */
const MAX_BUTTON_NAME = 200;
/** Hidden text of this length may label a control. Any longer has another purpose. */
const MAX_HIDDEN_NAME = 60;
/** A listening element with more nodes than this, and controls among them, is no control itself. */
const MAX_CARD_NODES = 30;

/** @type {Piece[]} */
const NOTHING = [];

/**
 * Its children's pieces, and their text as a name.
 * @param {ElementEntry} entry
 */
function contentOf(entry) {
  const { look } = entry;
  /** @type {Piece[]} */
  const pieces = [];
  let spoken = '';
  const addText = (/** @type {string} */ data) => {
    const text = look.visible ? laidOut(data, look.spaces) : '';
    if (text) append(pieces, text);
    if (spoken.length <= MAX_NAME) spoken += text;
  };
  if (look.before) addText(look.before);
  for (const part of entry.parts) {
    if (typeof part === 'string') {
      addText(part);
      continue;
    }
    for (const piece of part.pieces) append(pieces, piece);
    const isMute =
      part.states.includes('[aria-hidden]') ||
      (part.unseen && !entry.unseen && part.spoken.length > MAX_HIDDEN_NAME);
    if (spoken.length > MAX_NAME) continue;
    // As in Playwright, a mute block still leaves a gap, and a title does not fill that.
    const said = isMute ? '' : part.spoken;
    spoken += part.look.flow === 'inline' ? said : ` ${said} `;
  }
  if (look.after) addText(look.after);
  return { pieces, spoken };
}

/**
 * How it can be operated, beyond what its role says.
 * @param {ElementEntry} entry
 * @param {Piece[]} children
 */
function handlingOf(entry, children) {
  const { hears, look, parent, role } = entry;
  const hasOwnCursor = look.cursor !== '' && look.cursor !== parent?.look.cursor;
  let states = look.scrollsX || look.scrollsY ? ' [scrollable]' : '';
  if (!parent || (!look.sized && children.length === 0 && !WIDGETS.has(role))) return states;
  if (role === 'textbox') return states;
  if (entry.draggable || hears & DRAG || (hasOwnCursor && look.cursor === 'drag')) states += ' [draggable]';
  if (hears & DROP || (role === 'list' && children.length === 0)) states += ' [dropzone]';
  if (WIDGETS.has(role) || (hasOwnCursor && look.cursor === 'pointer')) return states;
  const isCell = CELLS.has(role) && (entry.focusable || entry.dom.hasAttribute('aria-selected'));
  if (!(hears & (PRESS | HOVER | DELEGATES)) && !isCell && entry.tag !== 'summary') return states;
  const nodes = children.filter((child) => typeof child !== 'string');
  const isContainer =
    nodes.some((node) => node.isControl || node.holdsControl) &&
    (nodes.reduce((sum, node) => sum + node.size, 0) > MAX_CARD_NODES ||
      (!entry.hasText && nodes.every((node) => node.isControl)));
  const isPressed = hears & PRESS || isCell || entry.tag === 'summary';
  return states + (isPressed && !isContainer ? ' [clickable]' : ' [listens]');
}

/** @param {string} text */
const squashed = (text) => text.replace(/\s+/g, '');

/**
 * The text of children that have nothing else to say. Otherwise there is none.
 * @param {Piece[]} children
 * @returns {string | undefined}
 */
function plainText(children) {
  let text = '';
  for (const child of children) {
    const isPlain =
      typeof child === 'string' ||
      (child.role === 'generic' && !child.name && /^( \[(unseen|aria-hidden)\])*$/.test(child.states));
    const own = typeof child === 'string' ? child : isPlain ? plainText(child.children) : undefined;
    if (own === undefined) return undefined;
    text += own;
  }
  return text;
}

/**
 * @param {ElementEntry} entry
 * @param {Shape} shape
 * @param {string} spoken
 */
function name(entry, shape, spoken) {
  const { role, children } = shape;
  const given = NEVER_NAMED.has(role) ? '' : entry.labelledName || entry.label || entry.captionName;
  const isStructured = () =>
    children.some(
      (child) => typeof child !== 'string' && (child.isControl || child.holdsControl || child.role === 'heading'),
    );
  const hasLines = children.some((child) => typeof child === 'string' && child.includes('\n'));
  const takesContent =
    !given &&
    NAMED_BY_CONTENT.has(role) &&
    entry.tag !== 'input' &&
    spoken.length <= MAX_NAME &&
    (role === 'cell' || role === 'gridcell'
      ? children.every((child) => typeof child === 'string') && !hasLines
      : role === 'heading' || (role === 'button' && spoken.length <= MAX_BUTTON_NAME) || !isStructured());
  const content = takesContent ? asName(spoken) : '';
  const yields =
    NEVER_NAMED.has(role) || (NAMED_BY_CONTENT.has(role) && entry.tag !== 'input' && asName(spoken) !== '');
  shape.name = given ? asName(laidOut(given, 'collapse')) : content || (yields ? '' : entry.lastResort);
  shape.namedBy = content ? 'content' : 'label';
  if (!shape.name || entry.value !== undefined || entry.editable) return;
  const text = children.length === 1 && children[0] === shape.name ? '' : plainText(children);
  if (
    text === undefined ||
    (text && !(content ? squashed(content).includes(squashed(text)) : squashed(text) === squashed(given)))
  )
    return;
  if (children.length > 0 && !content) shape.namedBy = 'content';
  [shape.children, shape.joins] = [NOTHING, null];
}

/**
 * Gives a name to what can be operated and says nothing.
 * @param {ElementEntry} entry
 * @param {Shape} shape
 * @param {string} spoken
 */
function guess(entry, shape, spoken) {
  const isField = FIELDS.has(shape.role);
  const isPlace = /\[(dropzone|scrollable|listens)\]/.test(shape.states) || PICTURES.has(shape.role);
  const says = (/** @type {Piece} */ child) =>
    typeof child === 'string' || (child.role === 'generic' && plainText(child.children));
  const isMute =
    (isField && (entry.tag === 'input' || !TICKS.has(shape.role))) ||
    (!asName(spoken) && !shape.children.some(says));
  const holdsNodes = shape.children.some((child) => typeof child !== 'string');
  entry.wantsNeighbour =
    !shape.name &&
    entry.parent !== null &&
    !CELLS.has(shape.role) &&
    ((shape.isControl && isMute) || (isPlace && !shape.isControl && (isMute || holdsNodes)));
  if (!entry.wantsNeighbour) return;
  shape.name = guessName(entry);
  if (!shape.name) return;
  shape.namedBy = 'guess';
  shape.states += ' [guessed]';
}

/**
 * @param {ElementEntry} entry
 * @param {Piece[]} pieces
 * @param {string} spoken
 * @returns {Shape | undefined} None for an element that is only its content.
 */
function shapeOf(entry, pieces, spoken) {
  const { look, parent } = entry;
  const role = entry.role === 'none' ? 'generic' : entry.role;
  const isPointed =
    look.cursor === 'pointer' &&
    parent !== null &&
    parent.look.cursor !== 'pointer' &&
    (look.sized || pieces.length > 0);
  const isStruck = look.struck && role !== 'deletion';
  const differsInSight =
    parent !== null &&
    entry.unseen !== parent.unseen &&
    pieces.some((piece) => typeof piece === 'string' && asName(piece));
  const isPlain =
    role === 'generic' &&
    parent &&
    !(isPointed || isStruck || differsInSight || entry.focusable || entry.total || entry.cut);
  const mayBeHandled =
    entry.hears ||
    entry.draggable ||
    look.cursor === 'drag' ||
    look.scrollsX ||
    look.scrollsY ||
    entry.tag === 'summary';
  const isBare =
    isPlain &&
    !mayBeHandled &&
    !entry.label &&
    !entry.labelledName &&
    !entry.lastResort &&
    /^( \[aria-hidden\])?$/.test(entry.states);
  if (isBare && pieces.length > 0 && (look.flow === 'inline' || entry.editable)) return undefined;

  const { children, joins } =
    entry.value === undefined
      ? childrenOf(pieces)
      : {
          children: entry.value ? [entry.value] : TICKS.has(role) ? childrenOf(pieces).children : NOTHING,
          joins: null,
        };
  const handling = handlingOf(entry, children);
  const isControl = WIDGETS.has(role) || isPointed || /\[(clickable|draggable)\]/.test(handling);
  const isPicture = children.length === 0 && (role === 'img' || role === 'generic') && !isControl && !handling;
  if (isPicture && !entry.label && !entry.labelledName && !entry.lastResort) {
    const state = parent && look.sized && look.cursor !== 'pointer' ? stateOfIcon(entry) : '';
    const states = `${entry.unseen ? ' [unseen]' : ''} [guessed]`;
    if (state)
      return {
        role: 'img',
        name: state,
        namedBy: 'guess',
        states,
        properties: [],
        children,
        joins,
        isControl,
        source: '',
      };
    if (parent && !entry.focusable && !entry.states.includes('busy')) return undefined;
  }
  const saysNothing =
    isBare || (isPlain && !handling && !entry.states && !entry.label && !entry.lastResort && !entry.labelledName);
  // The rows of a virtual list are known by their being placed.
  const isWrapper =
    children.length === 0 ||
    (children.length === 1 && typeof children[0] !== 'string' && look.position !== 'absolute');
  if (saysNothing && isWrapper) return undefined;

  let states = entry.states + (entry.focused ? ' [active]' : '') + handling;
  if (entry.editable && !parent?.editable) states += ' [editor]';
  if (isStruck) states += ' [struck]';
  if (entry.unseen) states += ' [unseen]';
  if (entry.total) states += ` [total=${entry.total}]`;
  if (entry.cut) states += ` [cut=${entry.cut}]`;
  const source = role === 'iframe' ? (entry.dom.getAttribute('src') ?? '') : '';
  /** @type {Shape} */
  const shape = {
    role,
    name: '',
    namedBy: 'label',
    states,
    properties: entry.properties,
    children,
    joins,
    isControl,
    source,
  };
  name(entry, shape, spoken);
  guess(entry, shape, spoken);
  const stated = entry.value ? '' : statedValueOf(entry);
  if (stated && !plainText(shape.children)?.includes(stated))
    [shape.children, shape.joins] = [[stated, ...shape.children], null];
  if (shape.properties[0] === 'placeholder' && shape.properties[1] === shape.name)
    shape.properties = shape.properties.slice(2);
  if (entry.columnName && !shape.name.includes(entry.columnName))
    shape.properties = [...shape.properties, 'column', entry.columnName];
  if (isPointed) shape.states += ' [cursor=pointer]';
  return shape;
}

/** @param {ElementEntry} entry */
export function compose(entry) {
  const { look, tag } = entry;
  if (!look.shown || tag === 'br') {
    [entry.pieces, entry.spoken] = look.shown ? [[LINE_BREAK], ' '] : [NOTHING, ''];
    entry.node = null;
    return;
  }
  const { pieces, spoken } = contentOf(entry);
  entry.wantsNeighbour = false;
  const shape = look.visible || !entry.parent ? shapeOf(entry, pieces, spoken) : undefined;
  const identity = shape && (entry.identity ??= new Identity(entry));
  if (!shape || !identity) entry.node = null;
  else if (entry.node?.identity !== identity || !entry.node.is(shape))
    entry.node = new Node(entry, identity, shape);

  const isField =
    (FIELDS.has(entry.role) && (entry.value !== undefined || tag === 'select' || entry.editable)) ||
    (tag === 'input' && entry.dom.matches('[type=file]'));
  const own = look.visible ? entry.labelledName || entry.label : '';
  entry.spoken = isField ? '' : own || spoken || (look.visible ? entry.lastResort : '');
  const inner = entry.node ? [entry.node] : pieces;
  const isBlock = look.flow === 'block' && (inner.length > 0 || look.position === 'static');
  entry.pieces = isBlock ? [BLOCK_EDGE, ...inner, BLOCK_EDGE] : look.isSetOff ? [' ', ...inner, ' '] : inner;
}
