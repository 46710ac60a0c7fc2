// The inspector. All that comes from a page or a plugin is set as text, never as markup.

import { render } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';

import { usePlace } from './address.js';
import { classes } from './format.js';
import { Header } from './header.jsx';
import { useIsVisible, useJson, useNow } from './hooks.js';
import { SessionView } from './session.jsx';
import { Sessions, useNewSession, Welcome } from './sessions.jsx';
import { useStream } from './stream.js';

/** @import { Overview, Session } from './types.js' */

/** No proxy tells of a session that is cleared after it has ended, so the list is also read this often. */
const RELIST_MS = 5000;

function App() {
  const [place, go] = usePlace();
  const [wantsScreen, setWantsScreen] = useState(true);
  const { link, state, unstored } = useStream(place.session, wantsScreen);
  const running = state?.sessions ?? [];
  const [now, isVisible] = [useNow(RELIST_MS), useIsVisible()];
  const beat = `${link.status} ${isVisible && link.status === 'connected' && now}`;
  /** @type {{data?: Overview}} */
  const { data: overview } = useJson('overview', `${beat} ${running.map((it) => it.session_id + it.has_browser)}`);

  const sessions = useMemo(() => {
    /** @type {Map<string, Session>} */
    const all = new Map(overview?.sessions.map((session) => [session.session_id, session]));
    for (const { session_id, url, running: call, has_browser } of running) {
      const stored = all.get(session_id);
      // A client that has only connected has a session in which nothing has happened.
      if (stored || call || has_browser)
        all.set(session_id, { ...stored, session_id, state: 'active', url: url ?? stored?.url });
    }
    return [...all.values()];
  }, [overview, state]);

  // With no session in the address, the one that was last active. A short id becomes the whole.
  const meant = overview && sessions.find((session) => session.session_id.startsWith(place.session))?.session_id;
  useEffect(() => {
    if (meant && meant !== place.session) go({ ...place, session: meant });
  }, [meant, place.session]);

  const waiting =
    (state?.questions.length ?? 0) + running.filter((it) => it.wants_person && !it.taken_over).length;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) Waiting for you · ` : ''}pwproxy inspector`;
  }, [waiting]);

  const live = running.find((session) => session.session_id === place.session);
  // A client that restarts has a new session, and whoever followed its last wants to see that.
  useNewSession(overview && state && sessions, (session) => {
    if (place.session && !live && !place.call && !document.querySelector('dialog')) go({ session });
  });
  const problems = [...new Set([...(overview?.problems ?? []), ...(live?.problems ?? [])])];
  const isStale = link.status === 'lost' || link.status === 'refused';
  return (
    <>
      <Header link={link} mayControl={state?.may_control} chain={live ?? overview} />
      <main class={classes('app', isStale && 'stale', !place.session && 'empty')}>
        {place.session ? (
          <>
            <Sessions sessions={sessions} state={state} current={place.session} go={go} />
            <SessionView
              key={place.session}
              {...{ place, go, live, unstored, problems, beat, isStale, wantsScreen, setWantsScreen }}
              questions={state?.questions ?? []}
              mayControl={Boolean(state?.may_control)}
            />
          </>
        ) : (
          overview && !sessions.length && <Welcome problems={problems} />
        )}
      </main>
    </>
  );
}

render(<App />, document.body);
