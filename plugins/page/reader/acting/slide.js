// Moves a slider with the pointer and the arrow keys, since applications take its value from those.

import { send } from './aim.js';
import { Refusal } from './refusal.js';
import { cornerOf } from './spot.js';

/** @typedef {import('../tree/entry.js').ElementEntry} ElementEntry */

const THUMB_PX = 16;
const MOST_PRESSES = 300;
const MOST_ROUNDS = 6;

/** @param {ElementEntry} entry */
function scaleOf({ dom, tag }) {
  const number = (/** @type {string} */ name, /** @type {number} */ usual) => {
    const text = dom.getAttribute(tag === 'input' ? name : `aria-value${name}`);
    return text && Number.isFinite(Number(text)) ? Number(text) : usual;
  };
  const value = tag === 'input' ? /** @type {HTMLInputElement} */ (dom).valueAsNumber : number('now', NaN);
  return { min: number('min', 0), max: number('max', 100), value };
}

/**
 * Where a value lies, from the corner of the slider. The track of a handle is what it runs along.
 * @param {ElementEntry} entry
 * @param {number} value
 */
function offsetOf(entry, value) {
  const { min, max } = scaleOf(entry);
  const own = entry.dom.getBoundingClientRect();
  const isUpright = entry.dom.getAttribute('aria-orientation') === 'vertical' || own.height > 3 * own.width;
  const lengthOf = (/** @type {DOMRect} */ box) => (isUpright ? box.height : box.width);
  const isHandle = lengthOf(own) < 2.5 * (isUpright ? own.width : own.height);
  const boxes = [entry.parent, entry.parent?.parent, entry.parent?.parent?.parent].flatMap(
    (outer) => outer?.dom.getBoundingClientRect() ?? [],
  );
  const track = (isHandle && boxes.find((box) => lengthOf(box) > 3 * lengthOf(own))) || own;
  const inset = entry.tag === 'input' && track === own ? THUMB_PX / 2 : 0;
  const share = (value - min) / (max - min || 1);
  const runsBack = isUpright || getComputedStyle(entry.element).direction === 'rtl';
  const along = inset + (runsBack ? 1 - share : share) * (lengthOf(track) - 2 * inset);
  const corner = cornerOf(entry.element);
  const [x, y] = isUpright
    ? [own.left + own.width / 2, track.top + along]
    : [track.left + along, own.top + own.height / 2];
  return { offset: { x: x - corner.x, y: y - corner.y }, isHandle: track !== own };
}

/**
 * @param {import('./aim.js').Aimed} aimed
 * @param {string} text
 * @returns {import('./aim.js').Gesture<string>} The value that it has in the end.
 */
export function* slide(aimed, text) {
  const entryNow = () => aimed.identity.entry;
  const valueNow = () => scaleOf(entryNow()).value;
  const [wanted, { min, max }] = [Number(text.trim() || NaN), scaleOf(entryNow())];
  if (!(wanted >= min && wanted <= max))
    throw new Refusal('unsuited', { remark: `takes a number from ${min} to ${max}` });
  const isThere = () => Math.abs(valueNow() - wanted) < (max - min) * 1e-9;
  if (isThere()) return String(valueNow());

  const thumb = () => {
    const { offset, isHandle } = offsetOf(entryNow(), valueNow());
    return { pointer: true, enabled: true, offset: isHandle ? undefined : offset };
  };
  /** @param {number} value */
  const dragTo = (value) =>
    send(aimed, {
      needs: thumb(),
      instead: {},
      isLast: false,
      // eslint-disable-next-line require-yield
      *end() {
        const [{ offset }, corner] = [offsetOf(entryNow(), value), cornerOf(entryNow().element)];
        const point = { x: corner.x + offset.x, y: corner.y + offset.y };
        return { identity: aimed.identity, place: { id: aimed.identity.id, offset, point } };
      },
    });
  /** @type {(key: string, times: number, isLast?: boolean) => import('./aim.js').Gesture<void>} */
  const press = (key, times, isLast = false) =>
    send(aimed, {
      needs: { enabled: true },
      instead: { key, times },
      isLast,
      prepare: ({ dom }) => /** @type {HTMLElement} */ (dom).focus(),
    });

  let hasPointer = true;
  try {
    yield* dragTo(wanted);
  } catch (error) {
    // A slider that hides its input still takes keys.
    if (!(error instanceof Refusal) || (error.reason !== 'hidden' && error.reason !== 'missed')) throw error;
    hasPointer = false;
  }
  let [step, hasUsedKeys] = [0, false];
  for (let round = 0; round < MOST_ROUNDS && !isThere() && !Number.isNaN(valueNow()); round++) {
    const [from, gap] = [valueNow(), wanted - valueNow()];
    const times = step ? Math.min(MOST_PRESSES, Math.round(Math.abs(gap) / step)) : 1;
    if (times === 0) break;
    yield* press(gap > 0 ? 'ArrowUp' : 'ArrowDown', times);
    if (valueNow() === from) yield* press(gap > 0 ? 'ArrowRight' : 'ArrowLeft', times);
    if (valueNow() === from && hasPointer && !hasUsedKeys) yield* dragTo(wanted + gap);
    else [step, hasUsedKeys] = [Math.abs(valueNow() - from) / times, true];
    if (valueNow() === from) break;
  }
  // An application takes the value when the pointer is let go, or when a key is. Both happen at the last value.
  const settled = valueNow();
  if (hasUsedKeys && hasPointer && entryNow().tag === 'input')
    yield* send(aimed, { needs: thumb(), instead: { click: true }, isLast: false });
  if (valueNow() !== settled && step)
    yield* press(
      settled > valueNow() ? 'ArrowUp' : 'ArrowDown',
      Math.round(Math.abs(settled - valueNow()) / step),
    );
  yield* press('Shift', 1, true);
  return String(valueNow());
}
