// What a control is about, and whether that differs between two trees.
//
// In a series it is the control's record, and what introduces the series. For a lone control it is the
// smallest dialog or marked block around it that shows a record, or else the page, and whatever is chosen elsewhere.

import { CELLS, DIALOGS, FIELDS, TABLES, TYPED_INTO } from '../dom/roles.js';
import {
  MOVES_TO_BE_SURE,
  hasSuccessor,
  hasTicked,
  isLogged,
  isTicking,
  nodesAround,
  parentsOfChanged,
} from './motion.js';
import { isRecordIn, kindsIn, recordsAround, rowsOf, seriesIn } from './records.js';
import { difference, differenceOfNodes, flatten, kindOf, tokensOf } from './tokens.js';

/**
 * @typedef {import('../tree/node.js').Node} Node
 * @typedef {import('./tokens.js').Token} Token
 * @typedef {import('./tokens.js').Difference} Difference
 * @typedef {(token: Token) => boolean} IsIgnorable Says which lost texts are no change.
 */

const MARKED = /^(dialog|alertdialog|main|region|article|tabpanel|complementary|form|group)$/;
const ELSEWHERE = /^(navigation|contentinfo)$/;
const SURROUNDINGS = /^(banner|complementary)$/;
/** A block that starts with a heading and is larger than this is a section, and no header of the next. */
const MAX_HEADER_NODES = 12;
/** Counting a larger block's texts would only say that it has many. */
const MAX_COUNTED_NODES = 2000;
const MOST_CHOSEN = 30;

/** @type {(node: Node | string | undefined) => Node | undefined} */
function leadingHeading(node) {
  if (node === undefined || typeof node === 'string') return undefined;
  return node.role === 'heading' ? node : leadingHeading(node.children[0]);
}

/**
 * The headings and names above the last node of a path, the outermost first.
 * @param {Node[]} path
 */
export function titlesAbove(path) {
  return path.slice(0, -1).flatMap((outer, depth) => {
    const inner = path[depth + 1];
    const named =
      outer.name && outer.namedBy === 'label'
        ? [{ text: outer.name, kind: /** @type {const} */ ('title'), node: outer, inSeries: false }]
        : [];
    const series = seriesIn(outer);
    for (let at = outer.children.indexOf(inner) - 1; at >= 0; at--) {
      const sibling = outer.children[at];
      const isHeader = typeof sibling !== 'string' && sibling.size <= MAX_HEADER_NODES && !series?.of.has(sibling);
      const heading =
        isHeader && (sibling.role === 'heading' || !leadingHeading(inner)) ? leadingHeading(sibling) : undefined;
      if (heading) return [...named, ...tokensOf([heading], outer)];
    }
    return named;
  });
}

/**
 * The texts by which a block shows a record, as against those of any blank form.
 * @param {Node} block
 */
function dataIn(block) {
  const tokens = tokensOf([block], block);
  const bare = (/** @type {string} */ text) => text.replace(/[\s:*]+$/, '');
  const labels = new Set(
    block
      .all(({ role }) => FIELDS.has(role))
      .map(({ name }) => bare(name))
      .concat(block.name),
  );
  return tokens.filter(
    ({ kind, text, node }) =>
      (kind === 'data' && !node.isControl && !labels.has(bare(text))) ||
      (kind === 'value' && node.role !== 'option' && !node.entry.typedInto),
  );
}

/** @param {Node} block */
const showsRecord = (block) => block.size > MAX_COUNTED_NODES || dataIn(block).length > 0;

/**
 * How deep in a path the region of its last node is.
 * @param {Node[]} path
 */
function depthOfRegion(path) {
  const bounds = (/** @type {Node} */ node, /** @type {number} */ depth) =>
    depth < path.length - 1 &&
    (MARKED.test(node.role) || (node.role === 'generic' && leadingHeading(node))) &&
    showsRecord(node);
  return Math.max(0, path.findLastIndex(bounds));
}

/** @param {Node[]} path */
export const regionOf = (path) => path[depthOfRegion(path)];

/** @param {Node[]} path */
function headerAbove(path) {
  const depth = path.findLastIndex(({ role }) => CELLS.has(role));
  const table = path.findLast(({ role }) => TABLES.has(role));
  const head = depth > 0 && table ? rowsOf(table)[0] : undefined;
  const header = head?.children[path[depth - 1].children.indexOf(path[depth])];
  return head && typeof header === 'object' && header.role === 'columnheader' ? tokensOf([header], head) : [];
}

/**
 * What a pane or a popover may be about: the current entry of a list, or the row that has opened something.
 * @param {Node[]} path
 */
function chosenElsewhere(path) {
  const [root] = path;
  const isChosen = (/** @type {Node} */ node) =>
    node.states !== '' &&
    !node.entry.holdsUndrawn &&
    (node.has('current') ||
      node.has('selected') ||
      (node.has('expanded') && node.entry.dom.hasAttribute('aria-haspopup')));
  return root
    .all(isChosen)
    .filter((node) => !path.includes(node))
    .slice(0, MOST_CHOSEN)
    .flatMap((node) => {
      const [around] =
        node.has('expanded') || node.role === 'gridcell'
          ? recordsAround(root.pathTo((it) => it === node) ?? [])
          : [];
      const own = node.role === 'treeitem' ? tokensOf([node], node).slice(0, 1) : tokensOf([node], node);
      return (around?.record.tokens ?? own).filter(({ kind }) => kind !== 'state');
    });
}

/**
 * What of a region counts for a control.
 * @param {Node[]} path
 * @returns {import('./tokens.js').Rules & {peers: number}}
 */
function rulesFor(path) {
  const [control, onPath] = [path[path.length - 1], new Set(path)];
  const [kind, around] = [kindOf(control), recordsAround(path)];
  const own = new Set(around.flatMap(({ record }) => record.nodes));
  const roles = (/** @type {Node} */ node) =>
    kindsIn(node)
      .map((it) => it.split(' ')[0])
      .join();
  const [{ record, series, holder } = { record: undefined, series: undefined, holder: undefined }] = around;
  const hasKind = (/** @type {import('./records.js').Record} */ other) =>
    other.nodes.some((node) => kindsIn(node).includes(kind));
  const isRepeated = Boolean(series?.records.some((other) => other !== record && hasKind(other)));
  const ownRoles =
    record && !TYPED_INTO.has(control.role) && record.tokens.some((it) => it.kind === 'data')
      ? record.nodes.map(roles).join()
      : undefined;
  const others = new Set(
    around
      .flatMap((it, level) =>
        level > 0 || isRepeated
          ? it.series.records
          : it.series.records.filter((other) => other.nodes.map(roles).join() === ownRoles),
      )
      .flatMap((it) => it.nodes),
  );
  const isInMain = path.some(({ role }) => role === 'main');
  return {
    peers: series?.records.length ?? 0,
    skips: (node, parent) =>
      !onPath.has(node) &&
      !own.has(node) &&
      (others.has(node) ||
        ELSEWHERE.test(node.role) ||
        (isInMain && SURROUNDINGS.test(node.role)) ||
        (isRepeated && isRecordIn(node, parent) && kindsIn(node).includes(kind))),
    // What follows a series is its count or its pages, and not what it is about.
    endsAfter: (node, parent) =>
      isRepeated &&
      (node === holder ||
        (parent === holder && node === series?.records.at(-1)?.members.at(-1) && !TABLES.has(holder.role))),
    isRecord: isRecordIn,
  };
}

/** @param {string} text */
const numbersIn = (text) => (text.match(/\d+/g) ?? []).map(Number);

/**
 * Whether a text has followed the length of the series that it counts.
 * @param {Token} token
 * @param {Token[]} gained
 * @param {number} growth
 */
export function isItsCount(token, gained, growth) {
  const was = numbersIn(token.text);
  const follows = (/** @type {Token} */ other) =>
    hasSuccessor(token, [other]) &&
    numbersIn(other.text).every((number, at) => number === was[at] || number === was[at] + growth);
  return growth !== 0 && !token.inSeries && gained.some(follows);
}

/**
 * The lost texts that are a change of meaning. Buttons come and go with the pointer, so a lost label
 * counts only if another came.
 * @param {Difference} change
 */
export function replaced({ lost, gained }) {
  const hasNewLabel = gained.some(({ kind }) => kind === 'label');
  const isUnclear = (/** @type {Token} */ { kind }) => kind === 'news' || (kind === 'label' && !hasNewLabel);
  return lost.filter((token) => !isUnclear(token));
}

/**
 * Ignores what has been seen to move by itself, if it is a small part of the region and not right
 * beside the control.
 * @param {Node[]} path
 * @param {Node} region
 * @param {Token[]} lost
 * @returns {IsIgnorable}
 */
function movingParts(path, region, lost) {
  const parents = parentsOfChanged(region);
  const length = (/** @type {Token[]} */ tokens) => tokens.reduce((sum, { text }) => sum + text.length, 0);
  const moves = (/** @type {Token} */ token) =>
    nodesAround(token, parents).some((node) => node.identity.moves >= MOVES_TO_BE_SURE && !path.includes(node));
  if (!lost.some(moves)) return () => false;
  const isSmall = region.size > MAX_COUNTED_NODES || length(lost) * 2 < length(dataIn(region));
  const near = path.slice(0, -1).findLast(showsRecord) ?? region;
  const isNear = (/** @type {Token} */ { node }) =>
    near !== region && near.pathTo((it) => it === node) !== undefined;
  const isInFeed = (/** @type {Token} */ { inSeries, kind }) =>
    inSeries && kind !== 'state' && lost.every((it) => it.inSeries);
  return (token) =>
    moves(token) &&
    (isInFeed(token) ||
      (isLogged(token) && lost.length < 3 ? !isNear(token) || isSmall : isSmall && !isNear(token)));
}

/**
 * Whether a control is about something else in the second tree.
 * @param {Node[]} before The path to it.
 * @param {Node[]} after
 * @param {IsIgnorable} [isIgnorable]
 */
export function hasOtherSubject(before, after, isIgnorable = () => false) {
  if (before[0] === after[0]) return false;
  const [was, is] = [before[before.length - 1], after[after.length - 1]];
  const url = was.property('url');
  if (url !== is.property('url')) return true;
  // An address says what a link does. A search is about nothing yet, and nor is opening a menu of the page's own.
  const opensMenu = before.some(({ role }) => role === 'menubar') && was.entry.dom.hasAttribute('aria-haspopup');
  const standsAlone =
    (url && !/^(#$|#!$|javascript:)/.test(url)) ||
    opensMenu ||
    was.role === 'searchbox' ||
    before.some(({ role }) => role === 'search');
  if (standsAlone && !(url?.startsWith('#') && recordsAround(before).length > 0 && !url.includes('/')))
    return replaced(difference(tokensOf([was], was), tokensOf([is], is))).some(
      (token) => token.kind !== 'state' && !isTicking(token) && !isIgnorable(token),
    );

  const depth = depthOfRegion(before);
  const region = before[depth];
  const later =
    after.find(({ identity }) => identity === region.identity) ??
    after[Math.max(0, after.length - (before.length - depth))];
  const rules = { before: rulesFor(before), after: rulesFor(after) };
  const growth = rules.after.peers - rules.before.peers;
  const [{ record } = { record: undefined }] = recordsAround(before);
  const isLone = !record?.tokens.some(({ kind }) => kind === 'data' || kind === 'title');
  const frame = (/** @type {Node[]} */ path) => [
    ...titlesAbove(path),
    ...headerAbove(path),
    ...(isLone ? chosenElsewhere(path) : []),
  ];
  const changes = [
    differenceOfNodes(region, later, (side) => rules[side]),
    difference(frame(before), frame(after)),
  ];

  const identifies = (/** @type {Token} */ token) =>
    (token.kind === 'data' || token.kind === 'title' || token.kind === 'value') && !isTicking(token);
  const mayTick = !record || record.tokens.some(identifies) || !record.tokens.some(isTicking);
  for (const change of changes) {
    const hasGrown = (/** @type {Token} */ { text, node }) =>
      node.entry.look.spaces !== 'collapse' && change.gained.some((it) => it.text.startsWith(`${text}\n`));
    const lost = replaced(change).filter(
      (token) =>
        !isIgnorable(token) &&
        !(mayTick && hasTicked(token, change.gained)) &&
        !isItsCount(token, change.gained, growth) &&
        !hasGrown(token),
    );
    if (change.isReordered || (lost.length > 0 && !lost.every(movingParts(before, region, lost)))) return true;
  }
  return dialogHasGained(before, after, isIgnorable);
}

/** @param {Node} node */
function isDrawer({ entry: { look }, role, size }) {
  return (
    size < MAX_COUNTED_NODES / 10 &&
    (look.position === 'fixed' || (look.position === 'absolute' && /^(complementary|region|form)$/.test(role)))
  );
}

/**
 * A question such as "Delete these?" is about all that stands in it.
 * @param {Node[]} before
 * @param {Node[]} after
 * @param {IsIgnorable} isIgnorable
 */
function dialogHasGained(before, after, isIgnorable) {
  const dialogOf = (/** @type {Node[]} */ path) =>
    path.findLast(({ role }) => DIALOGS.has(role)) ?? path.slice(0, -1).findLast(isDrawer);
  const [was, is] = [dialogOf(before), dialogOf(after)];
  if (!was || !is || was === is) return false;
  // A row of a list in a dialog is about that row.
  if (
    recordsAround(after.slice(after.indexOf(is))).some(({ record }) =>
      record.tokens.some(({ kind }) => kind === 'data'),
    )
  )
    return false;
  const { gained, lost } = difference(flatten([was], was), flatten([is], is));
  return gained.some(
    (token) => /^(data|title|value|state)$/.test(token.kind) && !hasSuccessor(token, lost) && !isIgnorable(token),
  );
}
