// A name for a control that has none: from its tooltip, its icon, its attributes or its neighbour.

import { listedIn, oneLine } from '../dom/access.js';
import { FIELDS } from '../dom/roles.js';
import { withoutLibrary } from '../dom/sheets.js';

/** @typedef {import('./entry.js').ElementEntry} ElementEntry */

const MAX_WORDS = 4;
const MAX_LENGTH = 60;
const MAX_ICONS = 6;

const TOOLTIP = /^data-(.*-)?(tooltip|tip|title|label|tippy-content|tooltip-content)$|^(title|aria-description)$/;
const TELLING_DATA = /^data-(?!v-|react|ng-|state$|slot$|size$|variant$|orientation$|bs-toggle$|toggle$)/;
const ICON_CLASS =
  /(?:^|[-_])(?:fa|icon|ico|bi|mdi|glyphicon|lucide|feather|codicon|octicon|ri|ti|ph|pi|anticon)[-_]+(.+)|^(.+)[-_]icon$/i;
/** Classes that lay an element out, or that a build has made up. */
const UTILITY_CLASS =
  /[:[/]|^-|^(css|sc|jsx|svelte|ng|[mp][xytblrse]?|[wh]|min|max|gap|text|bg|border|rounded|shadow|font|items|justify|align|flex|grid|col|cursor|overflow|opacity|transition|duration|z|d|top|left|right|bottom|size|ring|outline|select|pull|float)-|^(flex|grid|block|inline.*|relative|absolute|fixed|hidden|border|rounded|shadow|transition|group|peer|clearfix)$/;
/** Words that say nothing about what a control does. */
const NOISE = new Set(
  `a o btn button icon icons ico img image svg png gif jpg fa fas far fab ui js el mui root base wrapper wrap container inner outer
  content control widget component default solid regular light outline outlined filled fill sm md lg xs xl small medium large fw
  state corner all helper link primary secondary size edge mod lm is has the div span`.split(/\s+/),
);
/** An icon of one of these is a fact about what it stands beside. */
const STATE =
  /\b(check|checkmark|tick|success|ok|done|times|cross|xmark|fail|failed|failure|error|warning|exclamation|ban|lock|locked|unlock|star|flag|unread|online|offline|yes|no|paperclip)\b/;

/** @param {string | null | undefined} source */
function wordsOf(source) {
  const words = (source ?? '')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    // A word with digits in its middle is a hash.
    .filter((word) => word && !NOISE.has(word) && word.length < 20 && !/\d\p{L}|\d{4}/u.test(word));
  const kept = [...new Set(words)].slice(-MAX_WORDS).join(' ');
  return /\p{L}/u.test(kept) ? kept : '';
}

/** @param {string | null | undefined} address */
function fileOf(address) {
  return !address || address.includes('data:')
    ? ''
    : (/([^/#"]+?)(\.\w+)?(\?.*)?("\))?$/.exec(address)?.[1] ?? '');
}

/** @param {Element} element */
function iconClassOf(element) {
  const names = [...element.classList]
    .map((name) => ICON_CLASS.exec(name))
    .map((found) => wordsOf(found?.[1] ?? found?.[2]));
  return names.findLast(Boolean) ?? '';
}

/** @param {Element} element */
function iconOf(element) {
  const named =
    element.getAttribute('data-icon') ??
    (element.localName.includes('icon') ? (element.getAttribute('name') ?? element.getAttribute('icon')) : null);
  const used =
    element.localName === 'use' ? (element.getAttribute('href') ?? element.getAttribute('xlink:href')) : null;
  const tested = /icon/i.test(element.getAttribute('data-testid') ?? '')
    ? element.getAttribute('data-testid')
    : null;
  return (
    wordsOf(named?.split(':').at(-1)) ||
    iconClassOf(element) ||
    wordsOf(fileOf(used)) ||
    wordsOf(tested) ||
    wordsOf(fileOf(element.getAttribute('src')))
  );
}

/** @param {Element} element */
function tooltipOf(element) {
  const own = element.getAttributeNames().find((name) => TOOLTIP.test(name) && element.getAttribute(name)?.trim());
  return oneLine((own ? element.getAttribute(own) : listedIn(element, 'aria-describedby')[0]?.textContent) ?? '');
}

/** @param {Element} element */
function classesOf(element) {
  return wordsOf(
    [...element.classList]
      .filter((name) => !UTILITY_CLASS.test(name) && !/hover|focus/.test(name))
      .slice(0, 3)
      .map(withoutLibrary)
      .join(' '),
  );
}

/**
 * A wrapper's class often says more than that of the shape in it, as `port-output` does around `port`.
 * @param {ElementEntry} entry
 */
function ownClassesOf({ dom, parent, role }) {
  const [own] = dom.classList;
  const isRefined =
    own &&
    parent &&
    parent.parts.length <= MAX_ICONS &&
    [...parent.dom.classList].some((name) => name.startsWith(`${own}-`));
  const words = classesOf(isRefined ? parent.dom : dom);
  return words.includes(' ') && role === 'generic' && /(button|btn)$/i.test(own) ? `${words} button` : words;
}

/** @param {Element} element */
function dataOf(element) {
  const values = element
    .getAttributeNames()
    .filter((name) => TELLING_DATA.test(name))
    .map((name) => element.getAttribute(name) ?? '');
  return (
    values
      .filter((value) => value.length < 40 && !/^(true|false)$/.test(value))
      .map(wordsOf)
      .find(Boolean) ?? ''
  );
}

/** @param {Element} element */
function pictureOf(element) {
  const { backgroundImage, maskImage } = getComputedStyle(element);
  return wordsOf(fileOf([backgroundImage, maskImage].find((it) => it?.startsWith('url('))));
}

/** @param {ElementEntry} entry */
export function guessName(entry) {
  const { dom, role } = entry;
  const attribute = (/** @type {string} */ name) => wordsOf(withoutLibrary(dom.getAttribute(name) ?? ''));
  /** @type {Element[]} */
  const icons = [];
  if (entry.size <= MAX_ICONS * 4) entry.walk((inner) => void icons.push(inner.dom));
  const first = (/** @type {(element: Element) => string} */ of) => () =>
    icons.slice(0, MAX_ICONS).map(of).find(Boolean);
  const neighbour = () => entry.columnName || entry.neighbourName;
  const own = [() => attribute('id'), () => attribute('name'), () => dataOf(dom), () => ownClassesOf(entry)];
  const href = () => wordsOf(fileOf(dom.getAttribute('href')?.replace(/^javascript:.*|\/$/, '')));
  const isPlace =
    entry.parts.some((part) => typeof part !== 'string' && part.spoken.trim()) || entry.role === 'list';
  const sources = FIELDS.has(role)
    ? [() => tooltipOf(dom), () => dom.getAttribute('data-placeholder'), neighbour, ...own]
    : isPlace
      ? [neighbour, ...own]
      : [first(tooltipOf), first(iconOf), ...own, first(pictureOf), href, first(classesOf), neighbour];
  for (const source of sources) {
    const found = source();
    if (found) return found.slice(0, MAX_LENGTH).toWellFormed();
  }
  return '';
}

/**
 * What an icon says that is no control and has no name, if that is a state.
 * @param {ElementEntry} entry
 */
export function stateOfIcon({ dom, hasAttributes, parts }) {
  if (!hasAttributes) return '';
  const [inner] = parts.filter((part) => typeof part !== 'string');
  const name = iconOf(dom) || (inner?.tag === 'use' ? iconOf(inner.dom) : '');
  return STATE.test(name) ? name : '';
}
