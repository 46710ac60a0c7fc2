// What a session's network rules say of a request, and of a connection whose requests cannot be seen.
'use strict';

const { unescape } = require('node:querystring');

/**
 * @typedef {'allow' | 'note' | 'hold' | 'deny'} Verdict
 *
 * @typedef {object} Rule As the host's `chain/network.rs` has checked it.
 * @property {Verdict} verdict
 * @property {string | null} scheme
 * @property {string} host
 * @property {number | null} port
 * @property {string[]} methods
 * @property {string} path
 * @property {string} reason
 *
 * @typedef {{owner: string, rules: Rule[]}} List
 * @typedef {{writes: boolean, addresses: string[]}} Needs Whatever may write, and any request to such an address.
 * @typedef {{verdict: Verdict, owner: string, reason: string}} Ruling
 */

const SEVERITY = ['allow', 'note', 'hold', 'deny'];
const SOCKET = 'WEBSOCKET';
/** Each letter doubles the number of globs. */
const MOST_LETTERS = 4;

/**
 * Without a regular expression, which a page's long address could make slow.
 * @param {string} glob
 * @param {string} text
 */
function fitsGlob(glob, text) {
  const [first, ...rest] = glob.split('*');
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of rest) {
    const found = at < 0 ? -1 : text.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && at <= text.length - last.length && text.endsWith(last);
}

/** @param {string} path As the most lenient server would read it. */
const plain = (path) => unescape(path).toLowerCase().replace(/\/+/g, '/');

/** @type {(rule: Rule, url: URL) => boolean} */
function fitsOrigin({ scheme, host, port }, url) {
  const itsScheme = url.protocol === 'https:' ? 'https' : 'http';
  const itsPort = Number(url.port || (itsScheme === 'https' ? 443 : 80));
  return (
    (scheme ?? itsScheme) === itsScheme &&
    (port ?? itsPort) === itsPort &&
    fitsGlob(host, url.hostname.replace(/\.+$/, ''))
  );
}

/** @type {(rule: Rule, method: string) => boolean} */
const fitsMethod = ({ methods }, method) => methods.length === 0 || methods.includes(method.toUpperCase());

/** @type {(rule: Rule, url: URL) => boolean} */
function fitsPath({ path }, { pathname, search }) {
  const query = path.includes('?') ? search : '';
  const spellings = [pathname, pathname.endsWith('/') ? pathname.slice(0, -1) : `${pathname}/`];
  return path === '' || spellings.some((it) => fitsGlob(plain(path), plain(it + query)));
}

/** @param {Rule} rule */
const isNarrow = ({ methods, path }) => methods.length > 0 || path !== '';

/** @param {Rule} rule */
const allowsEveryGet = (rule) =>
  rule.verdict === 'allow' && fitsMethod(rule, 'GET') && rule.host === '*' && !rule.scheme && !rule.port && !rule.path;

/**
 * Globs of which one fits every address that a rule's path fits. The browser's own matching neither decodes
 * nor ignores case, so they take any escape, and a piece of the path's longest word in each of its cases.
 * @param {Rule} rule
 */
function addressGlobsOf({ path }) {
  const [word] = (plain(path).match(/[a-z\d]+/g) ?? []).sort((one, other) => other.length - one.length);
  if (!word) return ['*'];
  const cases = [...word.slice(0, MOST_LETTERS)].reduce(
    (starts, letter) => starts.flatMap((start) => [start + letter, start + letter.toUpperCase()]),
    [''],
  );
  return ['%', ...cases].map((piece) => `*${piece}*`);
}

class Rules {
  /** @param {List[]} lists */
  constructor(lists) {
    this.lists = lists;
  }

  /**
   * The strictest of what each list says.
   * @param {(rules: Rule[]) => Rule | undefined} decide
   * @returns {Ruling}
   */
  #strictest(decide) {
    /** @type {Ruling} */
    let ruling = { verdict: 'allow', owner: this.lists[0]?.owner ?? '', reason: '' };
    for (const { owner, rules } of this.lists) {
      const { verdict = 'allow', reason = '' } = decide(rules) ?? {};
      if (SEVERITY.indexOf(verdict) > SEVERITY.indexOf(ruling.verdict)) ruling = { verdict, owner, reason };
    }
    return ruling;
  }

  /** @type {(method: string, url: URL) => Ruling} */
  ofRequest(method, url) {
    return this.#strictest((rules) =>
      rules.find((rule) => fitsOrigin(rule, url) && fitsMethod(rule, method) && fitsPath(rule, url)),
    );
  }

  /**
   * An encrypted socket's path is unknown, so a rule with one counts unless it would allow.
   * @param {URL} url
   */
  ofSecureSocket(url) {
    const mayFit = (/** @type {Rule} */ rule) => rule.path === '' || rule.verdict !== 'allow';
    return this.#strictest((rules) =>
      rules.find((rule) => fitsOrigin(rule, url) && fitsMethod(rule, SOCKET) && mayFit(rule)),
    );
  }

  /**
   * Only what holds for every request to an origin. The rest is decided inside the browser.
   * @param {URL} url
   */
  ofOrigin(url) {
    return this.#strictest((rules) => {
      const first = rules.find((rule) => fitsOrigin(rule, url) && !(isNarrow(rule) && rule.verdict === 'deny'));
      return first && !isNarrow(first) && first.verdict !== 'hold' ? first : undefined;
    });
  }

  /**
   * Which requests have to be looked at one by one, since their origin does not decide.
   * @returns {Needs}
   */
  get needs() {
    const open = this.lists.filter(({ rules }) => rules.some((rule) => isNarrow(rule) || rule.verdict === 'hold'));
    const stoppingGets = open.flatMap(({ rules }) => {
      const end = rules.findIndex(allowsEveryGet);
      const reached = end < 0 ? rules : rules.slice(0, end);
      return reached.filter((rule) => rule.verdict !== 'allow' && fitsMethod(rule, 'GET'));
    });
    return { writes: open.length > 0, addresses: [...new Set(stoppingGets.flatMap(addressGlobsOf))] };
  }
}

module.exports = { Rules, SOCKET, fitsGlob };
