// A session's calls, with what narrows them down and what is done with a stretch of them.

import { useMemo, useState } from 'preact/hooks';

import { inWords } from './api.js';
import { CallList } from './call-list.jsx';
import { count, number, tokens } from './format.js';
import { useCalls, useSettled } from './hooks.js';
import { hasStopped, isBrowsersOwn } from './policy.jsx';
import { SaveScenario } from './scenario.jsx';
import { Timeline } from './timeline.jsx';

/** @import { Place } from './address.js' */
/** @import { Decision, Row, Running } from './types.js' */

const TYPING_MS = 120;

/** @param {Row} row */
const hasFailed = (row) => row.is_error || row.plugin_failed;

/**
 * @param {object} props
 * @param {Place} props.place
 * @param {(change: Partial<Place>) => void} props.go
 * @param {Row[]} props.rows
 * @param {Running} [props.running]
 * @param {string} [props.shown]
 * @param {Decision[]} props.decisions
 * @param {Record<string, number>} props.consoleErrors
 * @param {unknown} props.revision
 * @param {boolean} props.isLoading
 * @param {boolean} props.mayControl
 */
export function Calls({
  place,
  go,
  rows,
  running,
  shown,
  decisions,
  consoleErrors,
  revision,
  isLoading,
  mayControl,
}) {
  const [typed, setTyped] = useState('');
  const [onlyFailures, setOnlyFailures] = useState(false);
  const [saving, setSaving] = useState(/** @type {Row[] | undefined} */ (undefined));
  const search = useSettled(typed.trim(), TYPING_MS);
  const found = useCalls(search ? place.session : undefined, search, revision);

  const positions = useMemo(() => new Map(rows.map((row, index) => [row.id, index])), [rows]);
  const failures = useMemo(() => rows.filter(hasFailed), [rows]);
  const listed = useMemo(() => {
    const [candidates, fits] = [onlyFailures ? failures : rows, new Set(found.data?.rows.map((row) => row.id))];
    return search ? candidates.filter((row) => fits.has(row.id)) : candidates;
  }, [rows, onlyFailures, search, found.data]);
  const [read, saved] = useMemo(() => {
    const sum = (/** @type {'raw_bytes' | 'delivered_bytes'} */ field) =>
      rows.reduce((all, row) => all + row[field], 0);
    return [sum('delivered_bytes'), Math.max(0, sum('raw_bytes') - sum('delivered_bytes'))];
  }, [rows]);

  const ends = [place.from, shown ?? ''].flatMap((id) => positions.get(id) ?? []).sort((a, b) => a - b);
  const stretch = ends.length === 2 ? ends : undefined;
  /** @type {(call: string, extend?: boolean) => void} */
  const pick = (call, extend) => go({ call, from: extend ? place.from || shown : '' });

  const stops = decisions.filter((it) => hasStopped(it.verdict) && !isBrowsersOwn(it));
  const isNarrowed = Boolean(search) || onlyFailures;
  let summary = isNarrowed
    ? `${number(listed.length)} of ${count(rows.length, 'call')}`
    : count(rows.length, 'call');
  if (isLoading) summary = 'Loading…';
  else if (search && !found.data) summary = found.error ? inWords(found.error) : 'Searching…';
  return (
    <section class="calls" aria-label="Calls">
      <div class="bar">
        <input
          type="search"
          aria-label="Search tools, arguments and replies"
          placeholder="Search calls"
          maxlength={200}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <button aria-pressed={onlyFailures} onClick={() => setOnlyFailures(!onlyFailures)}>
          Failures <span class={failures.length ? 'badge bad' : 'badge'}>{number(failures.length)}</span>
        </button>
      </div>
      <Timeline rows={rows} position={positions.get(shown ?? '')} stretch={stretch} pick={pick} />
      <div class="bar summary">
        <p>
          <strong id="count">{summary}</strong>
          <span class="quiet" title="Estimated at 4 bytes a token">
            ~{tokens(read)} tokens read, <span class="good">{tokens(saved)} saved</span>
          </span>
        </p>
        <button
          aria-pressed={!place.call}
          title="Show each new call as it ends"
          onClick={() => go({ call: place.call ? '' : shown, from: '' })}
        >
          Follow
        </button>
      </div>
      <CallList
        {...{ positions, shown, stretch, pick, consoleErrors }}
        rows={listed}
        narrowing={`${onlyFailures} ${search}`}
        running={isNarrowed ? undefined : running}
        follows={!place.call}
        blocked={new Set(stops.flatMap((it) => it.call_id ?? []))}
        ifEmpty={summary.endsWith('…') ? '' : isNarrowed ? 'No call fits.' : 'No calls yet.'}
      />
      {mayControl && (
        <div class="bar foot">
          <p class="quiet">
            {stretch
              ? `Calls ${number(stretch[0] + 1)} to ${number(stretch[1] + 1)}`
              : 'Shift-click picks a stretch'}
          </p>
          <button
            disabled={!rows.length}
            onClick={() => setSaving(stretch ? rows.slice(stretch[0], stretch[1] + 1) : rows)}
          >
            Save as scenario
          </button>
        </div>
      )}
      {saving && <SaveScenario session={place.session} rows={saving} onClose={() => setSaving(undefined)} />}
    </section>
  );
}
