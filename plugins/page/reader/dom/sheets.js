// What the style sheets could do, so that the style of most elements need not be asked for again and again.
//
// A rule is known by a key from its selector's last part: a class, an id, a tag, or `*`.

import { noteRule } from './styling.js';

/** @typedef {{count: number, last: CSSRule | undefined, disabled: boolean}} Seen */

const GENERATED = /::?(before|after)\b/;
/** A selector that can start to match when nothing changes in the element or above it. */
const FAR_REACHING = /[+~]|:(?!:|before|after|root|hover\S*$|focus\S*$|active\S*$)/;
/** What such a rule must set to matter, beyond whether the element is drawn at all. */
const TELLING =
  /\b(content|cursor|white-space|max-height|height|clip|transform|left|overflow|font-size)\b|line-through/;
/** A first word that this many classes share is a library's own. */
const CLASSES_OF_A_LIBRARY = 25;
const MEDIA = ['print', '(prefers-color-scheme: dark)', '(prefers-reduced-motion)', '(forced-colors)'];
const NAME = String.raw`(?:[\w\-\u0080-\uffff]|\\.)+`;
const [CLASSES, ID_OR_TAG] = [new RegExp(`\\.${NAME}`, 'g'), new RegExp(`#${NAME}|^[a-zA-Z][\\w-]*`)];

/** The keys of rules that add text before or after an element. */
export const generating = new Set();
/** The keys of far-reaching rules. */
export const farReaching = new Set();
/** Every class that a selector names. */
const classes = new Set();
/** @type {Map<string, number>} How many of those start with each word. */
const prefixes = new Map();
let hasUnreadable = false;

/** @type {Map<CSSStyleSheet, Seen>} */
let seen = new Map();
let surroundings = '';

/** @param {string} name */
const unescaped = (name) => name.replace(/\\(.)/g, '$1');

/** @param {string} name */
function noteClass(name) {
  const [prefix] = name.split('-');
  if (!classes.has(name)) prefixes.set(prefix, (prefixes.get(prefix) ?? 0) + 1);
  classes.add(name);
}

/** @param {string} name A class or an id. */
export function withoutLibrary(name) {
  return name.replace(/^([^-]{1,5})-/, (whole, prefix) =>
    (prefixes.get(prefix) ?? 0) >= CLASSES_OF_A_LIBRARY ? '' : whole,
  );
}

/** @param {string} selector Without anything in brackets. */
function keyOf(selector) {
  const last = selector.split(/(?<!\\)[\s>+~]+/).at(-1) ?? '';
  const key = last.match(CLASSES)?.at(-1) ?? last.match(ID_OR_TAG)?.[0];
  // A hexadecimal escape is rare enough to go unread.
  return key && !/\\[\da-f]/i.test(key) ? unescaped(/^[.#]/.test(key) ? key : key.toLowerCase()) : '*';
}

/**
 * @param {CSSRule} rule
 * @param {Set<string>} keys Gains the rule's own.
 */
function scan(rule, keys) {
  if (rule instanceof CSSKeyframesRule) return;
  if (rule instanceof CSSImportRule)
    return Array.from(rulesOf(rule.styleSheet)).forEach((inner) => scan(inner, keys));
  if (rule instanceof CSSStyleRule) {
    const [whole, declarations] = [rule.selectorText, rule.style.cssText];
    for (const name of whole.match(CLASSES) ?? []) noteClass(unescaped(name.slice(1)));
    let bare = whole;
    for (let earlier = ''; earlier !== bare;)
      [earlier, bare] = [bare, bare.replace(/(?<!\\)(\([^()]*\)|\[[^\]]*\])/g, '')];
    for (const selector of bare.split(/,\s*/)) {
      const key = keyOf(selector);
      keys.add(key);
      noteRule(key, declarations);
      if (GENERATED.test(selector) && /\S/.test(rule.style.content.replace(/^(none|normal)$|"/g, '')))
        generating.add(key);
      if (FAR_REACHING.test(selector) && TELLING.test(declarations)) farReaching.add(key);
    }
  }
  for (const inner of /** @type {CSSGroupingRule} */ (rule).cssRules ?? []) scan(inner, keys);
}

/**
 * @param {CSSStyleSheet | null} sheet
 * @returns {ArrayLike<CSSRule>}
 */
function rulesOf(sheet) {
  try {
    return sheet?.cssRules ?? [];
  } catch {
    // The rules of a sheet from another origin may do anything.
    hasUnreadable = true;
    generating.add('*');
    noteRule('*', 'all: unknown');
    return [];
  }
}

/**
 * @param {Document | ShadowRoot} root
 * @param {Map<CSSStyleSheet, Seen>} earlier
 * @param {Set<string>} keys
 */
function scanRoot(root, earlier, keys) {
  for (const sheet of [...root.styleSheets, ...(root.adoptedStyleSheets ?? [])]) {
    if (seen.has(sheet)) continue;
    const [rules, was] = [rulesOf(sheet), earlier.get(sheet)];
    const onlyGrew = was && rules[was.count - 1] === was.last && was.disabled === sheet.disabled;
    for (let index = onlyGrew ? was.count : 0; index < rules.length; index++) scan(rules[index], keys);
    if (was ? !onlyGrew : hasUnreadable && rules.length === 0) keys.add('*');
    seen.set(sheet, { count: rules.length, last: rules[rules.length - 1], disabled: sheet.disabled });
  }
}

/** @param {ShadowRoot} root One that is about to be read for the first time. */
export function takeInSheetsOf(root) {
  scanRoot(root, new Map(), new Set());
}

/**
 * Takes in what has changed in the sheets, the window and the media.
 * @param {Iterable<Document | ShadowRoot>} roots
 * @returns {Set<string>} The keys of the elements that may look different.
 */
export function rescan(roots) {
  /** @type {Set<string>} */
  const keys = new Set();
  const earlier = seen;
  seen = new Map();
  for (const root of roots) scanRoot(root, earlier, keys);
  if ([...earlier.keys()].some((sheet) => !seen.has(sheet))) keys.add('*');
  const now = [innerWidth, innerHeight, ...MEDIA.map((query) => matchMedia(query).matches)].join();
  if (now !== surroundings) keys.add('*');
  surroundings = now;
  return keys;
}

/**
 * @param {Set<string>} keys
 * @param {{tag: string, dom: Element, hasAttributes: boolean}} entry
 */
export function fits(keys, { tag, dom, hasAttributes }) {
  if (keys.size === 0) return false;
  if (keys.has('*') || keys.has(tag.toLowerCase())) return true;
  if (!hasAttributes) return false;
  const names = dom.getAttribute('class')?.split(/\s+/) ?? [];
  return names.some((name) => keys.has(`.${name}`)) || keys.has(`#${dom.getAttribute('id')}`);
}

/** @param {string} name */
export function isStyled(name) {
  return hasUnreadable || classes.has(name);
}
