// The list of sessions, and what stands in its place before there is one.

import { useEffect, useRef } from 'preact/hooks';

import { classes, date, short } from './format.js';
import { Problems } from './parts.jsx';

/** @import { Place } from './address.js' */
/** @import { Session, State } from './types.js' */

/** @type {(session: Session, state?: State) => [string, string]} */
function badgeOf({ session_id: id, state: stored }, state) {
  const live = state?.sessions.find((session) => session.session_id === id);
  if (live?.taken_over) return ['taken over', 'warn'];
  if (live?.wants_person || state?.questions.some((it) => it.session_id === id)) return ['needs you', 'warn'];
  if (live?.running) return ['working', 'good'];
  return [stored, stored === 'active' ? 'good' : 'quiet'];
}

/**
 * Tells of a session that starts after the list was first known.
 * @param {Session[] | undefined} sessions
 * @param {(id: string) => void} onStart
 */
export function useNewSession(sessions, onStart) {
  const known = useRef(/** @type {Set<string> | undefined} */ (undefined));
  useEffect(() => {
    if (!sessions) return;
    const before = known.current;
    known.current = new Set([...(before ?? []), ...sessions.map((it) => it.session_id)]);
    const started = before && sessions.find((it) => it.state === 'active' && !before.has(it.session_id));
    if (started) onStart(started.session_id);
  }, [sessions]);
}

/** @param {{sessions: Session[], state?: State, current: string, go: (change: Partial<Place>) => void}} props */
export function Sessions({ sessions, state, current, go }) {
  // By their start and not by their last call, so that rows stay where they are.
  const started = (/** @type {Session} */ session) =>
    session.created_at ? Date.parse(session.created_at) : Infinity;
  const isActive = (/** @type {Session} */ session) => Number(session.state === 'active');
  const ordered = sessions.toSorted(
    (a, b) => isActive(b) - isActive(a) || started(b) - started(a) || a.session_id.localeCompare(b.session_id),
  );
  return (
    <nav class="sessions" aria-label="Sessions">
      <h2>Sessions</h2>
      <ul>
        {ordered.map((session) => {
          const { session_id: id, url, workspace, created_at } = session;
          const [word, tone] = badgeOf(session, state);
          return (
            <li key={id}>
              <button aria-current={id === current} onClick={() => go({ session: id })} title={workspace}>
                <strong>{short(id)}</strong>
                <span class={classes('state', tone)}>{word}</span>
                <span class="wide">{url?.replace(/^https?:\/\//, '') || 'No page'}</span>
                <span class="wide quiet when">
                  {[workspace?.split(/[\\/]/).at(-1), created_at && date(Date.parse(created_at))]
                    .filter(Boolean)
                    .join(' · ')}
                </span>
              </button>
            </li>
          );
        })}
      </ul>
    </nav>
  );
}

/** @param {{problems: string[]}} props */
export function Welcome({ problems }) {
  return (
    <section class="message">
      <Problems problems={problems} />
      <h2>No sessions yet</h2>
      <p>An agent’s first browser call makes one, and it appears here by itself. To connect an agent:</p>
      <ol>
        <li>
          Add pwproxy to your MCP client.
          <pre>pwproxy init</pre>
        </li>
        <li>Restart the client, and ask its agent to open a page.</li>
      </ol>
      <p>
        To set a client up yourself, make <code>pwproxy</code> the command of an MCP server. If nothing appears,
        run <code>pwproxy doctor</code>.
      </p>
    </section>
  );
}
