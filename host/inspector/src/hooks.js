// State that follows the server, the clock or the window.

import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

import { get, ofSession } from './api.js';

/** @import { Row, Session } from './types.js' */

/** A busy session is asked for news no more often than this. */
const REST_MS = 150;

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Loads what `key` names, and again whenever `revision` changes. One load runs at a time, so answers
 * come in order. What was loaded for another key is never returned.
 * @template T
 * @param {string | undefined} key
 * @param {unknown} revision
 * @param {(signal: AbortSignal, previous: T | undefined) => Promise<T>} load
 * @returns {{data?: T, error?: unknown}}
 */
export function useLoaded(key, revision, load) {
  const [loaded, setLoaded] = useState(/** @type {{key?: string, data?: T, error?: unknown}} */ ({}));
  const latest = useRef({ load, refresh() {} });
  latest.current.load = load;
  useLayoutEffect(() => {
    if (!key) return;
    const ending = new AbortController();
    /** @type {T | undefined} */
    let data;
    let [isDue, isBusy] = [false, false];
    latest.current.refresh = async () => {
      isDue = true;
      if (isBusy) return;
      isBusy = true;
      while (isDue && !ending.signal.aborted) {
        isDue = false;
        const error = await latest.current.load(ending.signal, data).then(
          (fresh) => void (data = fresh),
          (error) => error,
        );
        if (!ending.signal.aborted) setLoaded({ key, data, error });
        await sleep(REST_MS);
      }
      isBusy = false;
    };
    return () => ending.abort();
  }, [key]);
  useLayoutEffect(() => void latest.current.refresh(), [key, revision]);
  return loaded.key === key ? loaded : {};
}

/**
 * @template T
 * @param {string | undefined} path
 * @param {unknown} revision
 * @returns {{data?: T, error?: unknown}}
 */
export const useJson = (path, revision) => useLoaded(path, revision, (signal) => get(path ?? '', signal));

/**
 * All of a session's calls, or those that fit a search, oldest first. Only what is new is fetched again.
 * @param {string | undefined} sessionId
 * @param {string} search
 * @param {unknown} revision
 * @returns {{data?: {session: Session, rows: Row[]}, error?: unknown}}
 */
export function useCalls(sessionId, search, revision) {
  const path = sessionId && `${ofSession(sessionId)}?search=${encodeURIComponent(search)}`;
  return useLoaded(
    path,
    revision,
    async (signal, /** @type {{session: Session, rows: Row[], last: number} | undefined} */ known) => {
      // A call that timed out is recorded again when it ends, perhaps under the same number. It keeps its place.
      const rows = new Map(known?.rows.map((row) => [row.id, row]));
      let last = known?.last ?? 0;
      for (let from = last; ;) {
        const page = await get(`${path}&from=${from}`, signal);
        for (const row of page.calls) rows.set(row.id, row);
        [last, from] = [page.last ?? last, page.next];
        if (page.next == null) return { session: page.session, rows: [...rows.values()], last };
      }
    },
  );
}

/**
 * The time, renewed every `ms`.
 * @param {number} ms
 */
export function useNow(ms) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), ms);
    return () => clearInterval(timer);
  }, [ms]);
  return now;
}

/**
 * The value, once it has stayed the same for `ms`.
 * @template T
 * @param {T} value
 * @param {number} ms
 */
export function useSettled(value, ms) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}

export function useIsVisible() {
  const [isVisible, setIsVisible] = useState(!document.hidden);
  useEffect(() => {
    const note = () => setIsVisible(!document.hidden);
    document.addEventListener('visibilitychange', note);
    return () => document.removeEventListener('visibilitychange', note);
  }, []);
  return isVisible;
}

/** @param {import('preact').RefObject<HTMLElement | null>} element */
export function useSize(element) {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return size;
}
