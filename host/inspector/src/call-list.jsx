// The list of calls. Only the rows in sight exist, and new ones come at the end, so none moves.

import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import { asText, classes, count, duration, gist, time } from './format.js';
import { useSize } from './hooks.js';
import { Elapsed } from './parts.jsx';

/** @import { Row, Running } from './types.js' */

const ROW_HEIGHT = 46;
const SPARE_ROWS = 8;

/**
 * @param {object} props
 * @param {Row[]} props.rows
 * @param {Running} [props.running]
 * @param {Map<string, number>} props.positions Where each call stands among all of the session's.
 * @param {string} [props.shown]
 * @param {number[]} [props.stretch] Its first and last position.
 * @param {boolean} props.follows
 * @param {string} props.narrowing Changes with the search and the filter.
 * @param {Set<string>} props.blocked
 * @param {Record<string, number>} props.consoleErrors
 * @param {string} props.ifEmpty
 * @param {(id: string, extend?: boolean) => void} props.pick
 */
export function CallList({
  rows,
  running,
  positions,
  shown,
  stretch,
  follows,
  narrowing,
  blocked,
  consoleErrors,
  ifEmpty,
  pick,
}) {
  const list = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [topRow, setTopRow] = useState(0);
  const [isPointedAt, setIsPointedAt] = useState(false);
  const { height } = useSize(list);
  const total = rows.length + (running ? 1 : 0);
  const inSight = Math.ceil(height / ROW_HEIGHT);
  /** @type {(index: number) => Row | Running | undefined} */
  const at = (index) => (index === rows.length ? running : rows[index]);
  const current = running && running.id === shown ? rows.length : rows.findIndex((row) => row.id === shown);

  /** @param {number} index */
  const reveal = (index) => {
    if (!list.current) return;
    const [top, { scrollTop, clientHeight }] = [index * ROW_HEIGHT, list.current];
    const nearest = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
    list.current.scrollTop = Math.abs(nearest - scrollTop) > clientHeight ? top - clientHeight / 2 : nearest;
    setTopRow(Math.floor(list.current.scrollTop / ROW_HEIGHT));
  };
  const isEmpty = total === 0;
  useLayoutEffect(() => {
    if (!follows) reveal(Math.max(0, current));
  }, [follows || shown, narrowing, isEmpty]);
  useLayoutEffect(() => {
    if (follows) reveal(total - 1);
  }, [follows, narrowing, isEmpty, height]);
  // Under the pointer the list holds still, or a click would land on another row.
  useLayoutEffect(() => {
    if (follows && !isPointedAt) reveal(total - 1);
  }, [total, isPointedAt]);

  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    const page = Math.max(1, inSight - 1);
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -total, End: total }[event.key];
    const next = step && at(Math.min(total - 1, Math.max(0, current + step)));
    if (!next || event.altKey) return;
    event.preventDefault();
    pick(next.id, event.shiftKey);
  };

  const first = Math.max(0, Math.min(topRow, total - inSight) - SPARE_ROWS);
  const indexes = Array.from(
    { length: Math.min(total - first, inSight + 2 * SPARE_ROWS) },
    (_, offset) => first + offset,
  );
  // A screen reader is pointed at the current row, so it stays even out of sight.
  if (current >= 0 && !indexes.includes(current)) indexes.push(current);
  const option = (/** @type {number} */ index) => {
    const call = /** @type {Row | Running} */ (at(index));
    const position = positions.get(call.id) ?? positions.size;
    const isInStretch = stretch && position >= stretch[0] && position <= stretch[1];
    return (
      <div
        key={call.id}
        id={`call-${call.id}`}
        role="option"
        class={classes(
          'row',
          index === current && 'current',
          'since' in call ? 'running' : call.is_error && 'failed',
        )}
        aria-selected={index === current || Boolean(isInStretch)}
        aria-posinset={index + 1}
        aria-setsize={total}
        style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }}
        onClick={(event) => pick(call.id, event.shiftKey)}
      >
        <span class="position">{position + 1}</span>
        <Cells call={call} isBlocked={blocked.has(call.id)} errors={consoleErrors[call.id]} />
      </div>
    );
  };
  return (
    <div
      ref={list}
      class="list"
      role={isEmpty ? 'group' : 'listbox'}
      aria-label="Calls, oldest first"
      aria-multiselectable={isEmpty ? undefined : true}
      aria-activedescendant={current < 0 ? undefined : `call-${shown}`}
      tabindex={0}
      onKeyDown={onKeyDown}
      onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT))}
      onPointerEnter={() => setIsPointedAt(true)}
      onPointerLeave={() => setIsPointedAt(false)}
      onTouchMove={() => follows && shown && pick(shown)}
    >
      {isEmpty ? (
        <p class="nothing">{ifEmpty}</p>
      ) : (
        <div style={{ height: `${total * ROW_HEIGHT}px` }}>{indexes.sort((a, b) => a - b).map(option)}</div>
      )}
    </div>
  );
}

/** @param {{call: Row | Running, isBlocked: boolean, errors?: number}} props */
function Cells({ call, isBlocked, errors }) {
  const isRunning = 'since' in call;
  return (
    <>
      <strong>{call.tool}</strong>
      <span class="number">
        {isRunning ? <Elapsed since={call.since} /> : call.micros > 0 && duration(call.micros)}
      </span>
      <span class="about">
        {isRunning && <span class="badge accent">running</span>}
        {!isRunning && call.is_error && <span class="badge bad">failed</span>}
        {isBlocked && (
          <span class="badge warn" title="A policy stopped this call, or a request of its page">
            policy
          </span>
        )}
        {!isRunning && call.plugin_failed && <span class="badge warn">plugin failed</span>}
        {errors && (
          <span class="badge warn" title="Logged in the page’s console">
            {count(errors, 'error')}
          </span>
        )}
        <span class="quiet gist">{gist(asText(call.arguments ?? '{}'))}</span>
      </span>
      <span class="quiet number">{time(isRunning ? call.since : call.at)}</span>
    </>
  );
}
