// The whole session in one strip: a bar for each call, as tall as it took long, and red if it failed.

import { useMemo } from 'preact/hooks';

/** @import { Row } from './types.js' */

/** In a longer session, neighbouring calls share a bar. */
const MOST_BARS = 160;
const FEWEST_BARS = 40;

/** @param {{rows: Row[], position?: number, stretch?: number[], pick: (id: string, extend?: boolean) => void}} props */
export function Timeline({ rows, position, stretch, pick }) {
  const share = Math.max(1, Math.ceil(rows.length / MOST_BARS));
  const width = Math.max(FEWEST_BARS, Math.ceil(rows.length / share));
  const { bars, fine, failed } = useMemo(() => {
    /** @type {Row[]} The call that stands for each bar: a failure, or else the slowest. */
    const bars = [];
    const outranks = (/** @type {Row} */ a, /** @type {Row} */ b) =>
      (Number(a.is_error) - Number(b.is_error) || a.micros - b.micros) > 0;
    rows.forEach((row, index) => {
      const bar = Math.floor(index / share);
      if (!bars[bar] || outranks(row, bars[bar])) bars[bar] = row;
    });
    const longest = Math.max(1, ...bars.map((row) => row.micros));
    const path = (/** @type {boolean} */ isError) =>
      bars
        .map((row, x) => {
          const height = Math.max(isError ? 0.4 : 0.08, Math.sqrt(row.micros / longest));
          return row.is_error === isError ? `M${x + 0.15} 1h.7v${-height}h-.7z` : '';
        })
        .join('');
    return { bars, fine: path(false), failed: path(true) };
  }, [rows]);

  /** @param {MouseEvent & {currentTarget: SVGSVGElement}} event */
  const onClick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const row = bars[Math.floor(((event.clientX - box.left) / box.width) * width)];
    if (row) pick(row.id, event.shiftKey);
  };
  const [from, to] = (stretch ?? (position === undefined ? [] : [position, position])).map((end) =>
    Math.floor(end / share),
  );
  // The list and its filter offer the same to a keyboard.
  return (
    <svg
      class="timeline"
      viewBox={`0 0 ${width} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
      onClick={onClick}
    >
      <path class="fine" d={fine} />
      <path class="failed" d={failed} />
      {from !== undefined && <rect x={from} width={to - from + 1} height={1} />}
    </svg>
  );
}
