// The one stream on which the server pushes what is happening.

import { useEffect, useState } from 'preact/hooks';

import { Refused, send } from './api.js';
import { sleep, useIsVisible } from './hooks.js';

/** @import { ConsoleLine, ScreenMessage, State } from './types.js' */

/** The server sends a line at least every 5 seconds. */
const SILENCE_MS = 8000;
const RETRY_MS = 1000;

/**
 * @typedef {object} Link
 * @property {'connecting' | 'connected' | 'lost' | 'refused'} status
 * @property {number} [since] When the server was last heard, if it is lost.
 * @property {string} [reason] Why it refused.
 */

/** Frames go straight to the live view, so that none of them redraws the page. */
export const screen = {
  /** @type {(session: string, message: ScreenMessage) => void} */
  show() {},
};

/**
 * Hands on each line, until the stream ends or falls silent.
 * @param {string} path
 * @param {AbortSignal} ending
 * @param {(line: string) => void} onLine
 */
async function readLines(path, ending, onLine) {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), SILENCE_MS);
  let timer = watch();
  try {
    const { body } = await send(path, { signal: AbortSignal.any([ending, silence.signal]) });
    const reader = /** @type {NonNullable<typeof body>} */ (body).pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ''; ;) {
      const { done, value } = await reader.read();
      if (done || ending.aborted) return;
      clearTimeout(timer);
      timer = watch();
      const lines = (rest + value).split('\n');
      rest = lines.pop() ?? '';
      lines.forEach(onLine);
    }
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {string} session
 * @param {boolean} wantsScreen
 */
export function useStream(session, wantsScreen) {
  const [link, setLink] = useState(/** @type {Link} */ ({ status: 'connecting' }));
  const [state, setState] = useState(/** @type {State | undefined} */ (undefined));
  const [unstored, setUnstored] = useState({ session, entries: /** @type {ConsoleLine[]} */ ([]) });
  const isVisible = useIsVisible();
  const hasScreen = wantsScreen && isVisible;
  // The server hands a browser back when nobody who can control it is listening.
  const hasControl = state?.may_control && state.sessions.some((it) => it.session_id === session && it.taken_over);
  const isNeeded = isVisible || Boolean(hasControl);

  useEffect(() => {
    const ending = new AbortController();
    const query = new URLSearchParams({
      ...(session && { session }),
      ...(session && hasScreen && { screen: '1' }),
    });
    let heard = Date.now();
    /** @param {string} line */
    const onLine = (line) => {
      heard = Date.now();
      setLink((link) => (link.status === 'connected' ? link : { status: 'connected' }));
      const message = line.trim() && JSON.parse(line);
      if (message.type === 'state') setState(message);
      else if (message.type === 'console') setUnstored({ session, entries: message.entries });
      else if (message) screen.show(session, message);
    };
    const listen = async () => {
      while (!ending.signal.aborted) {
        const error = await readLines(`live?${query}`, ending.signal, onLine).catch((error) => error);
        if (ending.signal.aborted) return;
        const isRefused = error instanceof Refused && error.status < 500;
        setLink((link) =>
          isRefused
            ? { status: 'refused', reason: error.status === 401 ? undefined : error.message }
            : link.status === 'lost'
              ? link
              : { status: 'lost', since: heard },
        );
        await sleep(RETRY_MS);
      }
    };
    // A browser keeps six connections to a host, so the hidden tabs take turns with one.
    if (isNeeded || !navigator.locks) void listen();
    else navigator.locks.request('pwproxy-stream', { signal: ending.signal }, listen).catch(() => {});
    return () => ending.abort();
  }, [session, hasScreen, isNeeded]);

  return { link, state, unstored: unstored.session === session ? unstored.entries : [] };
}
