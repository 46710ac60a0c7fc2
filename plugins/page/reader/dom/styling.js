// Which parts of an element's style anything could have set. Asking the browser for each is most of the
// cost of a first reading, and most rules set few of them.

export const [BOX, FADING, DECORATION, CURSOR, SPACES, INK, DISTANCE] = [1, 2, 4, 8, 16, 32, 64];
/** Within a shadow host, rules reach elements in ways that their keys do not tell. */
const ALL_WITHIN = 128;
export const ANY_STYLE = 255;
const INHERITED = CURSOR | SPACES | INK | DISTANCE;

/** @type {[number, RegExp][]} */
const SETTERS = [
  [ANY_STYLE & ~ALL_WITHIN, /(^| )(all|animation|animation-name):/],
  [BOX, /(^| )(position|overflow(-\w+)?):/],
  [FADING, /opacity:/],
  [DECORATION, /text-decoration/],
  [CURSOR, /cursor:/],
  [SPACES, /white-space/],
  [INK, /color|font|background|text-indent/],
  [DISTANCE, /(margin|inset|left|right|top|bottom)[\w-]*:[^;]*(-|\d{3})|transform|translate|scale|zoom|direction/],
];
/** The browser's own sheet sets none of those parts for these, but a link's cursor. */
const PLAIN_TAGS = new Set(
  'html body div span p a b i em strong small code ul ol li dl dt dd table thead tbody tr td th h1 h2 h3 h4 section article header footer nav main button'.split(
    ' ',
  ),
);
const PLAIN_ATTRIBUTE = /^(class|id|href|role|title|type|name|lang|rel|target|tabindex|colspan|data-.*|aria-.*)$/;

/** @type {Map<string, number>} By the keys of `sheets.js`. */
const setByRules = new Map();

/**
 * @param {string} key
 * @param {string} declarations
 */
export function noteRule(key, declarations) {
  const parts = SETTERS.reduce((sum, [part, setter]) => sum | (setter.test(declarations) ? part : 0), 0);
  if (parts) setByRules.set(key, (setByRules.get(key) ?? 0) | parts);
}

/**
 * @param {{dom: Element, tag: string}} entry
 * @param {ShadowRoot | null} shadow
 * @param {string[]} attributes The names of those that it has.
 * @param {number} around What this said of its parent.
 */
export function stylingOf({ dom, tag }, shadow, attributes, around) {
  if (around & ALL_WITHIN || shadow || tag.includes('-')) return ANY_STYLE;
  if (!PLAIN_TAGS.has(tag) || !attributes.every((name) => PLAIN_ATTRIBUTE.test(name)))
    return ANY_STYLE & ~ALL_WITHIN;
  let parts =
    (around & INHERITED) | (tag === 'a' ? CURSOR : 0) | (setByRules.get('*') ?? 0) | (setByRules.get(tag) ?? 0);
  if (attributes.includes('id')) parts |= setByRules.get(`#${dom.id}`) ?? 0;
  if (attributes.includes('class')) for (const name of dom.classList) parts |= setByRules.get(`.${name}`) ?? 0;
  return parts;
}
