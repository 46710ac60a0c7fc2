// Keeps each identity with what it stands for, when a page draws nodes anew or reuses them for other data.

import { Identity } from '../tree/entry.js';
import { recompose } from '../tree/model.js';
import { hasTicked, looksLikeTick, withoutNumbers } from './motion.js';
import { seriesIn } from './records.js';
import { hasOtherSubject, replaced, titlesAbove } from './subject.js';
import { difference, kindOf } from './tokens.js';

/**
 * @typedef {import('../tree/entry.js').ElementEntry} ElementEntry
 * @typedef {import('../tree/node.js').Node} Node
 * @typedef {import('./records.js').Record} Record
 * @typedef {import('./tokens.js').Token} Token
 * @typedef {{record: Record, key: string, series: Record[], depth: number}} Listed
 * @typedef {{isUnseen: boolean, isOwn?: import('./subject.js').IsIgnorable, reply: number, hasActedIn: (entry: ElementEntry) => boolean}} Occasion
 */

const MOST_DEPARTED = 10_000;
/** Each costs a comparison of its region. The rest get new refs. */
const MOST_LONE_CONTROLS = 200;

/** @type {Map<string, Record>} Records that have left the tree, and get their refs back if they return. */
const departed = new Map();

/**
 * The nodes of one tree that the other does not share, each with the path to it.
 * @param {Node} before
 * @param {Node} after
 */
function unshared(before, after) {
  /** @type {Set<Node>} */
  const shared = new Set();
  /** @type {(node: Node, above: Node[], isShared: (node: Node) => unknown, found: Node[][]) => Node[][]} */
  const collect = (node, above, isShared, found) => {
    if (isShared(node)) return found;
    const path = [...above, node];
    found.push(path);
    for (const child of node.children) if (typeof child !== 'string') collect(child, path, isShared, found);
    return found;
  };
  const fresh = collect(after, [], (node) => node.stamp <= before.stamp && shared.add(node), []);
  return { fresh, gone: collect(before, [], (node) => shared.has(node), []), shared };
}

/**
 * @param {Node[][]} paths
 * @param {Set<Node>} shared
 * @returns {Listed[]} The records of the series in which something has changed.
 */
function recordsIn(paths, shared) {
  /** @type {Map<Node, string>} The first text of the record that each node is. */
  const leads = new Map();
  return paths.flatMap((path) => {
    const holder = path[path.length - 1];
    const series = seriesIn(holder)?.records;
    if (!series) return [];
    const outer = path.map((node) => leads.get(node) ?? '').join('');
    const titles = titlesAbove([...path, series[0].nodes[0]]).map(({ text }) => text);
    // A title's numbers may be a count. If they are not, a ref is refused for them when it is used.
    const setting = `${withoutNumbers(titles.join('\n'))}\n${outer}\n`;
    return series.map((record) => {
      for (const node of record.nodes) if (!shared.has(node)) leads.set(node, record.tokens[0]?.text ?? '');
      return { record, key: setting + record.key(), series, depth: path.length };
    });
  });
}

/**
 * @template T
 * @param {T[]} all
 * @param {(item: T) => string} keyOf
 */
function grouped(all, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of all) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

/** @type {WeakMap<Record[], Map<string, number>>} */
const censuses = new WeakMap();

/**
 * The texts that no other record of its series has.
 * @param {Record} record
 * @param {Record[]} series
 */
function distinctIn(record, series) {
  const census = censuses.get(series) ?? new Map();
  if (census.size === 0)
    for (const other of series)
      for (const text of new Set(other.tokens.map((it) => it.text))) census.set(text, (census.get(text) ?? 0) + 1);
  censuses.set(series, census);
  const isOwn = (/** @type {Token} */ { text, kind }) =>
    kind !== 'state' && (census.get(text) ?? 0) <= 1 && (series.length > 1 || kind !== 'label');
  const own = record.tokens.filter(isOwn);
  return own.some(({ kind }) => kind !== 'label') ? own.filter(({ kind }) => kind !== 'label') : own;
}

/**
 * Whether a record whose node has changed is still that record.
 * @param {Record} was
 * @param {Listed} listed
 * @param {Record[]} series The one that it was in.
 * @param {Occasion} occasion
 */
function isEdited(was, { record }, series, { isUnseen, hasActedIn }) {
  const change = difference(was.tokens, record.tokens);
  const distinct = distinctIn(was, series);
  const kept = distinct.filter((token) => !change.lost.includes(token));
  const isName = (/** @type {Token} */ token) =>
    token.kind === 'title' || token.node.isControl || token === was.tokens[0];
  const ticks = (/** @type {Token} */ token) =>
    kept.length > 0 &&
    (hasTicked(token, change.gained) || (!isName(token) && looksLikeTick(token, change.gained)));
  const lost = replaced(change).filter((token) => token.kind !== 'state' && !ticks(token));
  if (lost.length === 0) return !change.isReordered || !isUnseen;
  if (record.nodes.some(({ entry }) => hasActedIn(entry))) {
    const isOnlyControl = record.nodes.length === 1 && record.nodes[0].size === 1;
    if (kept.length > 0 || isOnlyControl || lost.every(({ kind }) => kind === 'value' || kind === 'label'))
      return true;
  }
  if (was.isVague) return false;
  if (!isUnseen && series.length === 1 && lost.every(({ kind }) => kind === 'label')) return true;
  return (
    !isUnseen &&
    kept.length > 0 &&
    kept[0] === distinct[0] &&
    (kept.length * 2 > distinct.length || kept[0].kind === 'title')
  );
}

/** What is to change, by the entries of the new tree. */
class Plan {
  /** @type {Map<ElementEntry, Identity | null>} Null for a new one. */
  given = new Map();
  /** @type {Set<Identity>} */
  taken = new Set();

  /**
   * @param {Node} was
   * @param {Node} node
   */
  pass(was, node) {
    if (this.taken.has(was.identity)) return;
    this.taken.add(was.identity);
    this.given.set(node.entry, was.identity);
  }

  /** @param {Node} node */
  renew(node) {
    for (const inner of node.all(() => true)) this.given.set(inner.entry, null);
  }

  /**
   * Gives the nodes of one record the identities of another's, as far as they are alike. The records in
   * them are judged by themselves, unless the whole has moved.
   * @param {Node[]} olds
   * @param {Node[]} nodes
   * @param {boolean} hasMoved
   */
  pair(olds, nodes, hasMoved) {
    if (hasMoved) nodes.forEach((node) => this.renew(node));
    /** @type {(node: Node) => Node[]} */
    const ownNodes = (node) => [
      node,
      ...node.nodes().flatMap((child) => (!hasMoved && seriesIn(node)?.of.has(child) ? [] : ownNodes(child))),
    ];
    const [before, after] = [olds.flatMap(ownNodes), nodes.flatMap(ownNodes)];
    const identities = (/** @type {Node[]} */ some) =>
      new Set(hasMoved ? [] : some.map(({ identity }) => identity));
    const [had, has] = [identities(before), identities(after)];
    const gone = grouped(
      before.filter(({ identity }) => !has.has(identity)),
      kindOf,
    );
    for (const [kind, fresh] of grouped(
      after.filter(({ identity }) => !had.has(identity)),
      kindOf,
    )) {
      const lost = gone.get(kind);
      if (lost?.length === fresh.length) fresh.forEach((node, at) => this.pass(lost[at], node));
    }
  }

  /** @param {Occasion} occasion */
  apply({ isUnseen, reply }) {
    /** @type {ElementEntry[]} */
    const changed = [];
    for (const { entry } of this.taken)
      if (!this.given.has(entry) && entry.identity && this.taken.has(entry.identity)) this.given.set(entry, null);
    for (const [entry, identity] of this.given) {
      if (identity === entry.identity) continue;
      entry.identity = identity ?? new Identity(entry);
      if (identity) Object.assign(identity, { entry, healedAt: isUnseen ? reply : -1 });
      changed.push(entry);
    }
    return recompose(changed);
  }
}

/**
 * @param {Listed[]} olds
 * @param {Listed[]} news
 * @param {Occasion} occasion
 * @param {Plan} plan
 */
function followRecords(olds, news, occasion, plan) {
  const [oldByKey, newByKey] = [grouped(olds, ({ key }) => key), grouped(news, ({ key }) => key)];
  const oldByLead = new Map(olds.map((listed) => [listed.record.nodes[0].identity, listed]));
  /** @type {Set<Listed>} */
  const followed = new Set();
  /** @type {Set<Record[]>} Series whose nodes are reused, so that twins may have changed places. */
  const stirred = new Set();
  /** @type {Listed[][]} */
  const [twins, strangers] = [[], []];
  for (const listed of news.toSorted((one, other) => one.depth - other.depth)) {
    const { record, key, series } = listed;
    const [lead] = record.nodes;
    if (plan.given.get(lead.entry)) continue;
    const was = plan.given.has(lead.entry) ? undefined : oldByLead.get(lead.identity);
    const [namesakes, isUnique] = [oldByKey.get(key) ?? [], newByKey.get(key)?.length === 1];
    const earlier = was?.record ?? (plan.given.has(lead.entry) ? undefined : lead.identity.lastRecord);
    const hasLeft = was && was.key !== key && oldByKey.get(was.key)?.length === 1 && newByKey.has(was.key);
    const isOwnDoing =
      was &&
      record.nodes.some(({ entry }) => occasion.hasActedIn(entry)) &&
      newByKey.get(key)?.length === namesakes.length + 1;
    if (
      was?.key === key ||
      (earlier &&
        !hasLeft &&
        (namesakes.length === 0 || isOwnDoing) &&
        isEdited(earlier, listed, was?.series ?? [earlier], occasion))
    ) {
      if (was) followed.add(was);
      if (earlier && earlier !== record) plan.pair(earlier.nodes, record.nodes, false);
      if ((was?.key === key || occasion.isUnseen) && (namesakes.length > 1 || !isUnique)) twins.push(listed);
      continue;
    }
    if (earlier) stirred.add(series);
    const same = !isUnique || namesakes.length > 1 ? undefined : (namesakes[0]?.record ?? departed.get(key));
    if (same) plan.pair(same.nodes, record.nodes, true);
    else if (earlier) record.nodes.forEach((node) => plan.renew(node));
    else strangers.push(listed);
    if (same && namesakes[0]) followed.add(namesakes[0]);
    departed.delete(key);
  }
  for (const { record, key, series } of twins) {
    const [had, has] = [oldByKey.get(key) ?? [], newByKey.get(key) ?? []];
    const isEditedAway = had.every((it) => followed.has(it));
    const saysSomething = record.tokens.some(({ kind }) => kind !== 'label' && kind !== 'state');
    const isUnseen =
      occasion.isUnseen || has.some((it) => it.record.tokens.some((token) => occasion.isOwn?.(token) === false));
    if (stirred.has(series) || !isEditedAway || (isUnseen && has.length > had.length && saysSomething))
      record.nodes.forEach((node) => plan.renew(node));
  }
  for (const listed of olds.filter((it) => !followed.has(it))) {
    const { record, key, series } = listed;
    // What the agent has just changed may have been drawn anew for it.
    const steady = record.nodes.some(({ entry }) => occasion.hasActedIn(entry))
      ? distinctIn(record, series).filter(({ kind }) => kind !== 'value')
      : [];
    const heirs =
      steady.length > 0
        ? strangers.filter((it) =>
            steady.every(({ text }) => it.record.tokens.some((token) => token.text === text)),
          )
        : [];
    if (heirs.length === 1) plan.pair(record.nodes, heirs[0].record.nodes, true);
    if (heirs.length === 1) continue;
    record.nodes[0].identity.lastRecord = record;
    if (oldByKey.get(key)?.length === 1 && !newByKey.has(key)) departed.set(key, record);
  }
  for (const key of departed.keys()) if (departed.size <= MOST_DEPARTED || !departed.delete(key)) break;
}

/**
 * A node that is in no record takes the identity of one that has gone, if it is all that that one was.
 * @param {Node[][]} gone
 * @param {Node[][]} fresh
 * @param {Set<Node>} inRecords
 * @param {Occasion} occasion
 * @param {Plan} plan
 */
function followLoneNodes(gone, fresh, inRecords, occasion, plan) {
  const last = (/** @type {Node[]} */ path) => path[path.length - 1];
  const loose = (/** @type {Node[][]} */ paths, /** @type {Node[][]} */ others) => {
    const known = new Set(others.map((path) => last(path).identity));
    const isLoose = (/** @type {Node[]} */ path) =>
      !known.has(last(path).identity) && !path.some((node) => inRecords.has(node));
    return grouped(
      paths.filter(isLoose),
      (path) =>
        `${path.length} ${kindOf(last(path))} ${last(path).property('url')} ${last(path).isControl || last(path).onlyText()}`,
    );
  };
  const lost = loose(gone, fresh);
  const isOwnEdit = (/** @type {Token} */ { kind, node }) =>
    (kind === 'value' || kind === 'state') && occasion.hasActedIn(node.entry);
  let compared = 0;
  for (const [kind, paths] of lost.size > 0 ? loose(fresh, gone) : []) {
    const olds = lost.get(kind);
    if (olds?.length !== paths.length) continue;
    paths.forEach((path, at) => {
      const [was, node] = [last(olds[at]), last(path)];
      // One that is only hidden, or was shown before, is another element however like it is.
      if (node.identity.id || (was.entry.live && was.entry.identity === was.identity && was.entry.node)) return;
      if (!node.isControl || (compared++ < MOST_LONE_CONTROLS && !hasOtherSubject(olds[at], path, isOwnEdit)))
        plan.pass(was, node);
    });
  }
}

/**
 * @param {Node} before The tree that this last returned.
 * @param {Node} after
 * @param {Occasion} occasion
 * @returns {Node} `after`, with every identity where it belongs.
 */
export function reconcile(before, after, occasion) {
  if (before === after) return after;
  const { fresh, gone, shared } = unshared(before, after);
  const [olds, news, plan] = [recordsIn(gone, shared), recordsIn(fresh, shared), new Plan()];
  followRecords(olds, news, occasion, plan);
  const inRecords = new Set([...olds, ...news].flatMap(({ record }) => record.nodes));
  followLoneNodes(gone, fresh, inRecords, occasion, plan);
  return plan.apply(occasion);
}
