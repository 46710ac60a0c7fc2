// The address holds what is shown, so that a reload or a shared link shows the same.

import { useEffect, useState } from 'preact/hooks';

/**
 * @typedef {object} Place
 * @property {string} session
 * @property {string} call Empty while the newest call is followed.
 * @property {string} from The other end of a stretch of calls.
 * @property {string} tab
 */

/** Browsers limit how often the address may be replaced. */
const WRITE_DELAY_MS = 100;

/** @returns {Place} */
function read() {
  const query = new URLSearchParams(location.search);
  const [session, call, from, tab] = ['session', 'call', 'from', 'tab'].map((name) => query.get(name) ?? '');
  return { session, call: history.state?.follows ? '' : call, from, tab };
}

/**
 * @param {'pushState' | 'replaceState'} method
 * @param {Place} place
 * @param {string} [followed] The address names it too, for whoever is sent the link.
 */
function write(method, place, followed) {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries({ ...place, call: place.call || followed })) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  history[method]({ follows: !place.call }, '', `?${query}`);
}

/** @returns {[Place, (change: Partial<Place>) => void]} */
export function usePlace() {
  const [place, setPlace] = useState(read);
  useEffect(() => {
    const back = () => setPlace(read());
    addEventListener('popstate', back);
    return () => removeEventListener('popstate', back);
  }, []);
  /** @param {Partial<Place>} change */
  const go = (change) => {
    if (!change.session || change.session === place.session) return setPlace((now) => ({ ...now, ...change }));
    const next = place.session ? { ...place, call: '', from: '', ...change } : { ...place, ...change };
    write(place.session ? 'pushState' : 'replaceState', next);
    setPlace(next);
  };
  return [place, go];
}

/**
 * @param {Place} place
 * @param {string | undefined} followed
 */
export function useAddress(place, followed) {
  useEffect(() => {
    const timer = setTimeout(() => write('replaceState', place, followed), WRITE_DELAY_MS);
    return () => clearTimeout(timer);
  }, [place, followed]);
}
