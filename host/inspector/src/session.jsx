// One session: its calls, its live view, and the details of the call that is picked.

import { useMemo, useState } from 'preact/hooks';

import { useAddress } from './address.js';
import { get, inWords, isGone, ofSession, Refused } from './api.js';
import { CallDetails } from './call.jsx';
import { Calls } from './calls.jsx';
import { Console } from './console.jsx';
import { short } from './format.js';
import { useCalls, useJson, useLoaded } from './hooks.js';
import { LiveView } from './live-view.jsx';
import { Problems, Tabs } from './parts.jsx';
import { Policy } from './policy.jsx';

/** @import { Place } from './address.js' */
/** @import { ConsoleLine, ConsolePage, Decision, LiveSession, Question, Row } from './types.js' */

const CONSOLE_LINES_AT_FIRST = 200;

/** @type {Row[]} */
const NO_ROWS = [];

/**
 * @param {object} props
 * @param {Place} props.place
 * @param {(change: Partial<Place>) => void} props.go
 * @param {LiveSession} [props.live]
 * @param {ConsoleLine[]} props.unstored
 * @param {Question[]} props.questions
 * @param {string[]} props.problems
 * @param {string} props.beat Changes now and then, whatever the session does.
 * @param {boolean} props.mayControl
 * @param {boolean} props.isStale
 * @param {boolean} props.wantsScreen
 * @param {(wanted: boolean) => void} props.setWantsScreen
 */
export function SessionView({ place, go, live, unstored, questions, problems, beat, ...stage }) {
  const { session } = place;
  const revision = JSON.stringify([live?.revision, stage.isStale]);
  const calls = useCalls(session, '', revision + beat);
  const rows = calls.data?.rows ?? NO_ROWS;
  // The beat may find calls that no stream told of.
  const news = `${revision} ${rows.length}`;

  const [scope, setScope] = useState({ call: '', limit: CONSOLE_LINES_AT_FIRST });
  const consoleQuery = new URLSearchParams({
    ...(scope.call && { call: scope.call }),
    limit: String(scope.limit),
  });
  /** @type {{data?: ConsolePage}} */
  const { data: log } = useLoaded(session, `${news} ${consoleQuery}`, (signal) =>
    get(`${ofSession(session, 'console')}?${consoleQuery}`, signal),
  );
  /** @type {{data?: {decisions: Decision[]}}} */
  const { data: decided } = useJson(ofSession(session, 'decisions'), news);
  const decisions = decided?.decisions ?? [];

  const byId = useMemo(() => new Map(rows.map((row) => [row.id, row])), [rows]);
  // One that has timed out may still be running, but its client has had the answer.
  const running = live?.running && !byId.has(live.running.id) && !stage.isStale ? live.running : undefined;
  const named =
    place.call && (byId.has(place.call) ? place.call : rows.find((row) => row.id.startsWith(place.call))?.id);
  const shown = named || place.call || rows.at(-1)?.id || running?.id;
  useAddress(place, shown);

  if (calls.error instanceof Refused && calls.error.status < 500 && calls.error.status !== 401 && !live) {
    const gone = calls.data
      ? 'has been cleared, with all its calls.'
      : 'is not in history. It may have been cleared.';
    return (
      <section class="message whole" role="alert">
        <h2>No such session</h2>
        <p>{isGone(calls.error) ? `The session ${short(session)} ${gone}` : inWords(calls.error)}</p>
      </section>
    );
  }

  const errors =
    Object.values(log?.errors ?? {}).reduce((sum, more) => sum + more, 0) +
    unstored.filter((it) => it.level === 'error').length;
  const tab = ['plugins', 'console'].includes(place.tab) ? place.tab : 'call';
  const tabs = {
    call: 'Call',
    plugins: 'Plugins',
    console: <>Console {errors > 0 && <span class="badge bad">{errors}</span>}</>,
  };
  /** @param {string} call */
  const open = (call) => go({ call, from: '', tab: '' });
  // Whoever starts to read a call is not moved on to the next.
  const hold = () => tab !== 'console' && shown && !place.call && go({ call: shown });
  const failed = calls.error instanceof Refused && calls.error.status >= 500 ? [inWords(calls.error)] : [];
  return (
    <>
      <Calls
        {...{ place, go, rows, running, shown, decisions }}
        revision={news}
        isLoading={!calls.data && !calls.error}
        consoleErrors={log?.errors ?? {}}
        mayControl={stage.mayControl}
      />
      <div class="stage">
        <Problems problems={[...problems, ...failed]} />
        <LiveView {...stage} session={session} live={live} stored={calls.data?.session} />
        <Policy {...{ session, questions, decisions, go, open }} mayAnswer={stage.mayControl && !stage.isStale} />
      </div>
      <section class="details" aria-label="Details">
        <Tabs tabs={tabs} current={tab} onPick={(tab) => go({ tab: tab === 'call' ? '' : tab })} />
        <div
          id="panel"
          role="tabpanel"
          aria-labelledby={`tab-${tab}`}
          tabindex={0}
          onPointerDown={hold}
          onKeyDown={hold}
          onWheel={hold}
        >
          {tab === 'console' ? (
            <Console {...{ log, unstored, byId, shown, scope, setScope, open }} />
          ) : (
            <CallDetails
              {...{ session, tab, open }}
              decided={decisions.filter((it) => it.call_id === shown).length}
              id={shown}
              row={byId.get(shown ?? '')}
              running={running?.id === shown ? running : undefined}
              isStale={stage.isStale}
              showPlugins={() => go({ tab: 'plugins' })}
              showConsole={() => (setScope({ ...scope, call: shown ?? '' }), go({ tab: 'console' }))}
              consoleErrors={log?.errors[shown ?? ''] ?? 0}
            />
          )}
        </div>
      </section>
    </>
  );
}
