// Which entries are in the viewport, at a cost that follows the viewport and not the page.

/**
 * @typedef {import('./entry.js').ElementEntry} ElementEntry
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 */

const LONG_LIST = 64;
const MOST_IN_VIEW = 5000;

/** @type {(one: Box, other: Box) => Box} */
export const overlap = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});

/** @param {Box} box */
export const areaOf = ({ left, top, right, bottom }) => Math.max(0, right - left) * Math.max(0, bottom - top);

/** @param {Box} box */
export const centreOf = ({ left, top, right, bottom }) => ({ x: (left + right) / 2, y: (top + bottom) / 2 });

/** @returns {Box} */
export const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/**
 * The children that can be within a box. Of a long list in order, that is a stretch.
 * @param {ElementEntry} entry
 * @param {Box} clip
 */
function childrenNear(entry, clip) {
  const all = entry.children().filter((child) => child.look.shown);
  if (all.length < LONG_LIST) return all;
  const flowing = all.filter(({ look }) => look.position === 'static' || look.position === 'relative');
  const topOf = (/** @type {number} */ index) => flowing[index].dom.getBoundingClientRect().top;
  const samples =
    flowing.length < LONG_LIST
      ? []
      : [0, 0.25, 0.5, 0.75, 1].map((share) => topOf(Math.floor(share * (flowing.length - 1))));
  if (samples.length === 0 || samples.some((edge, index) => index > 0 && edge <= samples[index - 1])) return all;
  const firstFrom = (/** @type {(box: DOMRect) => boolean} */ isPast) => {
    let [low, high] = [0, flowing.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = isPast(flowing[middle].dom.getBoundingClientRect()) ? [low, middle] : [middle + 1, high];
    }
    return low;
  };
  const [start, end] = [firstFrom((box) => box.bottom > clip.top), firstFrom((box) => box.top >= clip.bottom)];
  return flowing.slice(Math.max(0, start - 2), end + 2);
}

/**
 * @param {ElementEntry} root
 * @param {Set<ElementEntry>} placed Those that are taken out of the flow.
 * @returns {Map<ElementEntry, Box>} Each with the part of it that is in view.
 */
export function entriesInView(root, placed) {
  /** @type {Map<ElementEntry, Box>} */
  const found = new Map();
  const whole = viewport();
  /** @type {(entry: ElementEntry, clip: Box) => void} */
  const visit = (entry, clip) => {
    if (found.size >= MOST_IN_VIEW || found.has(entry)) return;
    const { dom, look } = entry;
    const box = dom.getBoundingClientRect();
    const part = entry === root ? whole : overlap(box, look.position === 'fixed' ? whole : clip);
    const isIn =
      (part.right >= part.left && part.bottom >= part.top && box.width + box.height > 0) || entry === root;
    if (isIn) found.set(entry, part);
    if (entry.size === 1 || entry.holdsUndrawn || (!isIn && look.clips)) return;
    // What is in it can reach beyond it.
    if (!isIn && box.width * box.height > 0 && (box.top >= clip.bottom || box.top + dom.scrollHeight < clip.top))
      return;
    const inner = look.clips ? part : look.position === 'fixed' ? whole : clip;
    const count = found.size;
    for (const child of childrenNear(entry, inner)) visit(child, inner);
    if (!isIn && found.size > count) found.set(entry, part);
  };
  visit(root, whole);
  for (const entry of placed)
    if (entry.look.position !== 'absolute' || !entry.parent?.inPaneY) visit(entry, whole);
  return found;
}
