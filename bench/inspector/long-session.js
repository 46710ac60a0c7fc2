import { execFileSync } from 'node:child_process';
import path from 'node:path';

/**
 * Repeats a session's stored calls until it has this many. Real calls would take minutes.
 * @param {string} home
 * @param {string} session
 * @param {number} calls
 */
export function lengthen(home, session, calls) {
  const script = path.join(import.meta.dirname, 'long-session.py');
  execFileSync('python3', [script, path.join(home, 'proxy.db'), session, String(calls)]);
}
