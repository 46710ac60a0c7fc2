// What upstream's snapshot of a page has and pwproxy's full view lacks. The view may have more,
// other wrappers, other whitespace, and a name where upstream has text or the reverse.

import { parseSnapshot } from './snapshot.js';

/** @typedef {import('./snapshot.js').Node} Node */

const NOT_A_STATE = /^(ref|cursor|box)=/;

/** Icon fonts' glyphs and invisible characters go with the whitespace. */
const squeeze = (/** @type {string} */ text) => text.replace(/[\s\p{Co}\u00ad\u200b]/gu, '');

/** @param {string} snapshot */
function read(snapshot) {
  const nodes = parseSnapshot(snapshot);
  for (const node of nodes) [node.name, node.text] = [squeeze(node.name), squeeze(node.text)];
  return nodes;
}

/** @param {Node} node */
const isProperty = ({ role }) => role.startsWith('/');
/** @param {Node} node */
const hasRole = (node) => !isProperty(node) && !['generic', 'text'].includes(node.role);
/** @param {Node} node */
const givenName = ({ name, attributes }) => (attributes.includes('guessed') ? '' : name);
/** @param {Node} node */
const states = ({ attributes }) => attributes.filter((attribute) => !NOT_A_STATE.test(attribute));
/** @param {Node} node */
const ownTexts = ({ text, children }) =>
  [text, ...children.map((child) => (child.role === 'text' ? child.text : ''))].filter(Boolean);

/**
 * The names and texts of a node and of all within it, in order.
 * @param {Node} node
 * @returns {string[]}
 */
const pieces = (node) =>
  isProperty(node) ? [] : [givenName(node), node.text, ...node.children.flatMap(pieces)];

/**
 * The same without the names, which can stand in the middle of what upstream has as one text.
 * @param {Node} node
 * @returns {string}
 */
const prose = (node) => (isProperty(node) ? '' : node.text + node.children.map(prose).join(''));

/**
 * Whether some of the pieces, each whole and in order, make up the name.
 * @param {string[]} parts
 * @param {string} name
 */
function spell(parts, name) {
  const reached = new Set([0]);
  for (const part of parts) {
    for (const at of [...reached]) if (name.startsWith(part, at)) reached.add(at + part.length);
  }
  return reached.has(name.length);
}

/**
 * @param {Node} theirs
 * @returns {(ours: Node) => boolean}
 */
function standsFor(theirs) {
  const [{ role, name }, wanted, texts] = [theirs, states(theirs), ownTexts(theirs)];
  return (ours) =>
    ours.role === role &&
    wanted.every((state) => ours.attributes.includes(state)) &&
    (!name || ours.name === name || (!givenName(ours) && spell(pieces(ours), name))) &&
    texts.every((text) => prose(ours).includes(text) || pieces(ours).join('').includes(text));
}

/**
 * Gives each of their nodes one of ours to itself, and returns those that get none. A node that
 * asks for little may take what another needs, so it is moved on when that happens.
 * @param {Node[]} theirs
 * @param {Node[]} ours
 */
function unmatched(theirs, ours) {
  /** @type {Map<string, Node[]>} Nodes that ask for the same share one list of candidates. */
  const lists = new Map();
  /** @type {Map<Node, Node[]>} For each of ours that is taken, the list of its taker. */
  const taken = new Map();

  /** @type {(candidates: Node[], asked: Set<Node[]>) => boolean} */
  function take(candidates, asked) {
    if (asked.has(candidates)) return false;
    asked.add(candidates);
    const found =
      candidates.find((node) => !taken.has(node)) ??
      candidates.find((node) => take(taken.get(node) ?? [], asked));
    if (found) taken.set(found, candidates);
    return found !== undefined;
  }

  // The most particular go first, so that the one left over is the one that is really missing.
  const demands = (/** @type {Node} */ node) =>
    node.name.length + states(node).length + ownTexts(node).join('').length;
  return theirs
    .toSorted((a, b) => demands(b) - demands(a))
    .filter((node) => {
      const key = JSON.stringify([node.role, node.name, states(node), ownTexts(node)]);
      const candidates = lists.get(key) ?? ours.filter(standsFor(node));
      lists.set(key, candidates);
      return !take(candidates, new Set());
    });
}

/**
 * The nodes whose text is in ours less often than they have it.
 * @param {Node[]} theirs
 * @param {(node: Node) => number} timesInOurs
 */
function outnumbered(theirs, timesInOurs) {
  /** @type {Map<string, number>} */
  const left = new Map();
  return theirs.filter((node) => {
    const key = `${isProperty(node) ? node.role : ''} ${node.text}`;
    const times = left.get(key) ?? timesInOurs(node);
    left.set(key, times - 1);
    return times < 1;
  });
}

/**
 * @param {string} snapshot Upstream's.
 * @param {string} fullView pwproxy's, of the same page.
 * @returns {string[]} The lines of the snapshot that cannot be reached in the view.
 */
export function missingFrom(snapshot, fullView) {
  const [theirs, ours] = [read(snapshot), read(fullView)];
  const content = ours.filter((node) => !isProperty(node));
  const wholeTexts = [
    content.map((node) => givenName(node) + node.text).join(''),
    content.map((node) => node.text).join(''),
  ];
  /** @param {string} text */
  const timesInText = (text) => Math.max(...wholeTexts.map((all) => all.split(text).length - 1));
  /** @param {Node} property A placeholder may have become its field's name. */
  const timesAsProperty = ({ role, text }) =>
    ours.filter((node) =>
      node.role === role ? node.text === text : role === '/placeholder' && node.name === text,
    ).length;
  /** @param {Node} node */
  const isLostWrapperName = ({ role, name }) =>
    role === 'generic' &&
    name &&
    !ours.some((node) => node.name === name) &&
    !timesInText(name) &&
    !ours.some((node) => node.role === role && spell(pieces(node), name));

  const missing = new Set([
    ...unmatched(theirs.filter(hasRole), ours.filter(hasRole)),
    ...theirs.filter(isLostWrapperName),
    ...outnumbered(
      theirs.filter(({ text }) => text),
      (node) => (isProperty(node) ? timesAsProperty(node) : timesInText(node.text)),
    ),
  ]);
  return theirs.filter((node) => missing.has(node)).map(({ line }) => line);
}
