// The role of an element: the one that it states, or the one that its tag has where it stands.

import { listedIn } from './access.js';

/** @param {string} words */
const setOf = (words) => new Set(words.split(/\s+/));

const ROLES = setOf(`alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox complementary contentinfo definition deletion dialog directory document emphasis feed
  figure form generic grid gridcell group heading img insertion link list listbox listitem log main mark marquee
  math meter menu menubar menuitem menuitemcheckbox menuitemradio navigation none note option paragraph
  presentation progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator
  slider spinbutton status strong subscript superscript switch tab table tablist tabpanel term textbox time timer
  toolbar tooltip tree treegrid treeitem`);

export const TYPED_INTO = setOf('textbox searchbox combobox spinbutton');
export const TICKS = setOf('checkbox radio switch menuitemcheckbox menuitemradio');
export const FIELDS = new Set([...TYPED_INTO, ...setOf('checkbox radio switch listbox slider')]);
export const WIDGETS = new Set([...FIELDS, ...TICKS, ...setOf('button link tab option treeitem menuitem')]);
export const CELLS = setOf('cell gridcell columnheader rowheader');
export const TABLES = setOf('table grid treegrid');
export const DIALOGS = setOf('dialog alertdialog');
export const RANGES = setOf('slider spinbutton progressbar meter scrollbar');
/** What they say is news, and no part of a record. */
export const LIVE = setOf('alert status log timer marquee progressbar tooltip');
/** What they show is not text. */
export const PICTURES = setOf('canvas embed video audio');
export const NAMED_BY_CONTENT = new Set([
  ...TICKS,
  ...CELLS,
  ...setOf('button heading link menuitem option tab tooltip treeitem'),
]);
export const NEVER_NAMED = setOf(`caption code definition deletion emphasis insertion mark paragraph strong
  subscript superscript term time`);

/** @type {Record<string, string>} */
const TAGS_BY_ROLE = {
  article: 'article',
  audio: 'audio',
  blockquote: 'blockquote',
  button: 'button',
  canvas: 'canvas',
  caption: 'caption',
  code: 'code',
  complementary: 'aside',
  definition: 'dd',
  deletion: 'del',
  dialog: 'dialog',
  embed: 'embed object',
  emphasis: 'em',
  figure: 'figure',
  group: 'details fieldset optgroup',
  heading: 'h1 h2 h3 h4 h5 h6',
  iframe: 'iframe frame',
  img: 'svg',
  insertion: 'ins',
  list: 'ul ol menu',
  listitem: 'li',
  main: 'main',
  mark: 'mark',
  math: 'math',
  meter: 'meter',
  navigation: 'nav',
  option: 'option',
  paragraph: 'p',
  progressbar: 'progress',
  row: 'tr',
  rowgroup: 'thead tbody tfoot',
  search: 'search',
  separator: 'hr',
  status: 'output',
  strong: 'strong',
  subscript: 'sub',
  superscript: 'sup',
  table: 'table',
  term: 'dt dfn',
  textbox: 'textarea',
  time: 'time',
  video: 'video',
};
const ROLE_OF_TAG = new Map(
  Object.entries(TAGS_BY_ROLE).flatMap(([role, tags]) => tags.split(' ').map((tag) => [tag, role])),
);

/** @type {Record<string, string | undefined>} */
const ROLE_OF_INPUT = {
  button: 'button',
  checkbox: 'checkbox',
  file: 'button',
  image: 'button',
  number: 'spinbutton',
  radio: 'radio',
  range: 'slider',
  reset: 'button',
  search: 'searchbox',
  submit: 'button',
};

/** These are what they are only as parts of a list or table. */
const PARTS = setOf('li dd dt thead tbody tfoot tr td th');
const SECTIONS =
  'article, aside, main, nav, section, [role=article], [role=complementary], [role=main], [role=navigation], [role=region]';

/** @param {Element} element */
const isLabelled = (element) => element.hasAttribute('aria-label') || element.hasAttribute('aria-labelledby');

/** @param {HTMLTableCellElement} cell */
function roleOfHeader(cell) {
  if (cell.scope) return cell.scope.startsWith('row') ? 'rowheader' : 'columnheader';
  const holdsData = (/** @type {Element | null} */ other) =>
    other?.localName === 'td' && (other.children.length > 0 || Boolean(other.textContent?.trim()));
  return holdsData(cell.nextElementSibling) || holdsData(cell.previousElementSibling)
    ? 'rowheader'
    : 'columnheader';
}

/**
 * @param {any} element
 * @param {string} tag
 * @param {boolean} inGrid
 */
function roleOfTag(element, tag, inGrid) {
  switch (tag) {
    case 'td':
      return inGrid ? 'gridcell' : 'cell';
    case 'th':
      return roleOfHeader(element);
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : 'generic';
    case 'img':
      return element.getAttribute('alt') === '' && !element.title && !isLabelled(element) ? 'none' : 'img';
    case 'input':
      if (listedIn(element, 'list').length > 0 && /^(text|search|email|tel|url)$/.test(element.type))
        return 'combobox';
      return ROLE_OF_INPUT[element.type] ?? 'textbox';
    case 'select':
      return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
    case 'form':
      return isLabelled(element) ? 'form' : 'generic';
    case 'section':
      return isLabelled(element) ? 'region' : 'generic';
    case 'header':
    case 'footer':
      return element.closest(SECTIONS) ? 'generic' : tag === 'header' ? 'banner' : 'contentinfo';
    default:
      return ROLE_OF_TAG.get(tag) ?? 'generic';
  }
}

/**
 * `none` for an element that disowns its tag's role.
 * @param {Element} element
 * @param {string} tag
 * @param {{role: string, inGrid: boolean} | null} parent
 * @param {boolean} hasAttributes
 */
export function roleOf(element, tag, parent, hasAttributes) {
  const given = hasAttributes && tag !== 'iframe' ? element.getAttribute('role') : null;
  const stated = given
    ?.toLowerCase()
    .split(/\s+/)
    .find((role) => ROLES.has(role));
  if (stated && stated !== 'none' && stated !== 'presentation') return stated;
  if (
    stated
      ? !element.matches('a[href], button, input, select, textarea, [tabindex]')
      : parent?.role === 'none' && PARTS.has(tag)
  )
    return 'none';
  return roleOfTag(element, tag, parent?.inGrid ?? false);
}
