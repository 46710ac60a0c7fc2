// Draws each control's ref beside it, for a screenshot.

import { coverOf } from '../screen.js';
import { current, placed } from '../tree/model.js';
import { entriesInView } from '../tree/view.js';

const MOST_LABELS = 400;
const LABEL_HEIGHT_PX = 13;
const COLOURS = ['#c2185b', '#1565c0', '#2e7d32', '#6a1b9a', '#d84315'];

/** @type {HTMLElement | undefined} */
let overlay;

/** @param {Node} node */
export const isOverlay = (node) => node === overlay;

export function removeLabels() {
  overlay?.remove();
}

/**
 * @param {[number, number, number][]} runs The first id, its ref's number, and how many follow in step.
 * @param {boolean} isWholePage
 */
export function drawLabels(runs, isWholePage) {
  removeLabels();
  const root = current();
  const inView = entriesInView(root.entry, placed);
  const isLabelled = (/** @type {import('../tree/node.js').Node} */ node) => {
    const box = inView.get(node.entry);
    return (
      (node.isControl || node.has('dropzone')) &&
      !node.has('unseen') &&
      (box ? !coverOf(node.entry, box) : isWholePage)
    );
  };
  // Styles are set through the object model, which no Content Security Policy forbids.
  overlay = document.createElementNS('http://www.w3.org/1999/xhtml', 'div');
  overlay.style.cssText = 'all:initial;position:absolute;top:0;left:0;z-index:2147483647;pointer-events:none';
  const holder = overlay.attachShadow({ mode: 'closed' });
  for (const { entry, identity } of root.all(isLabelled).slice(0, MOST_LABELS)) {
    const run = runs.find(([first, , count]) => identity.id >= first && identity.id < first + count);
    const { left, top, width, height } = entry.dom.getBoundingClientRect();
    if (!run || width * height === 0) continue;
    const [frame, label] = [overlay.cloneNode(), overlay.cloneNode()].map(
      (node) => /** @type {HTMLElement} */ (node),
    );
    const colour = COLOURS[identity.id % COLOURS.length];
    frame.style.cssText = `position:absolute;left:${left + scrollX}px;top:${top + scrollY}px;width:${width}px;height:${height}px;outline:1px solid ${colour}`;
    label.style.cssText = `position:absolute;left:-1px;top:${top < LABEL_HEIGHT_PX ? 0 : -LABEL_HEIGHT_PX}px;padding:0 2px;background:${colour};color:#fff;font:bold 11px/${LABEL_HEIGHT_PX}px sans-serif`;
    label.textContent = `e${run[1] + identity.id - run[0]}`;
    frame.append(label);
    holder.append(frame);
  }
  document.documentElement.append(overlay);
  // Only the top layer is above a modal dialog.
  overlay.popover = 'manual';
  overlay.showPopover?.();
  return holder.childElementCount;
}
