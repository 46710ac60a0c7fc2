// Requests to the server, with the best key that this tab has.

const CONTROL = 'pwproxy-control';

/** The control key leaves the address at once, so that a copied link only watches. */
function takeControlKey() {
  const given = new URLSearchParams(location.hash.slice(1)).get('control');
  if (given) history.replaceState(history.state, '', location.pathname + location.search);
  try {
    if (given) sessionStorage.setItem(CONTROL, given);
    return sessionStorage.getItem(CONTROL);
  } catch {
    return given;
  }
}

let controlKey = takeControlKey();
const viewingKey = new URLSearchParams(location.search).get('key');

// Going to the same link with a fragment loads nothing by itself.
addEventListener('hashchange', () => location.hash.includes('control=') && location.reload());

export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
export async function send(path, options) {
  const key = controlKey ?? viewingKey;
  const headers = { 'Content-Type': 'application/json', ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(`inspector/${path}`, { ...options, headers });
  if (response.ok) return response;
  // A control key ends with its server, while the viewer's may outlast it.
  if (response.status === 401 && key && key !== viewingKey && viewingKey) {
    controlKey = null;
    return send(path, options);
  }
  const body = await response.json().catch(() => undefined);
  throw new Refused(response.status, body?.error ?? `The server answered ${response.status}.`);
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 */
export const get = async (path, signal) => (await send(path, { signal })).json();

/**
 * @param {string} path
 * @param {object} [body]
 */
export async function post(path, body = {}) {
  const text = await (await send(path, { method: 'POST', body: JSON.stringify(body) })).text();
  return text ? JSON.parse(text) : undefined;
}

/**
 * The path of something of one session's. Each part may come from the address.
 * @param {string[]} parts
 */
export const ofSession = (...parts) => ['sessions', ...parts.map(encodeURIComponent)].join('/');

/** @param {unknown} error */
export const inWords = (error) => (error instanceof Refused ? error.message : 'pwproxy is not answering.');

/** @param {unknown} error */
export const isGone = (error) => error instanceof Refused && error.status === 404;
