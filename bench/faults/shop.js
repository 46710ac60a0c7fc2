// A site with a login and two ways to order. It counts the requests that each action causes.

import { serve } from '../lib/http.js';

/** Five million characters that do not compress, and the same each time. It runs in the page. */
function largeValue() {
  const bytes = new Uint8Array(5e6);
  for (let at = 0, state = 1; at < bytes.length; at++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    bytes[at] = 63 + (state >>> 26);
  }
  return new TextDecoder().decode(bytes);
}

/** Functions for `browser_evaluate`. */
export const LARGE_VALUE = {
  store: `() => { localStorage.large = (${largeValue})() }`,
  check: `() => localStorage.large === (${largeValue})() ? 'in' + 'tact' : 'lost'`,
};

export class Shop {
  origin = '';

  /** The number of the newest login. Each has a cookie of its own. */
  logins = 0;

  /** How many requests the latest action has caused. More than one is a repeat. */
  #requests = 0;
  repeats = 0;

  static async start() {
    const shop = new Shop();
    shop.origin = await serve((request, response) => shop.#answer(request, response));
    return shop;
  }

  /** Call this before each action. */
  expectAction() {
    this.#requests = 0;
  }

  /**
   * @param {import('node:http').IncomingMessage} request
   * @param {import('node:http').ServerResponse} response
   */
  #answer(request, response) {
    // These act whatever the method, so that loading one with GET counts too.
    const acts = ['/login', '/order', '/quick-order'].includes(request.url ?? '');
    if (acts && ++this.#requests > 1) this.repeats++;

    if (request.url?.startsWith('/person')) return answerPerson(request.url, response);
    if (request.url === '/login') {
      const cookie = `login=${++this.logins}; HttpOnly`;
      response.writeHead(303, { 'set-cookie': cookie, location: '/' }).end();
      return;
    }
    const login = /login=(\d+)/.exec(request.headers.cookie ?? '')?.[1] ?? 0;
    response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' });
    response.end(`<!doctype html><title>Shop</title>
      <h1>${request.url === '/order' ? 'Receipt' : 'Shop'}, login ${login}</h1>
      <form method="post" action="/login"><button id="login">Sign in</button></form>
      <form method="post" action="/order"><button id="order">Order</button></form>
      <button id="quick-order" onclick="fetch('/quick-order', { method: 'POST' })">Quick order</button>
      <p id="stored"></p>
      <script>
        stored.textContent = 'Stored login ' + (localStorage.login ?? 0);
        localStorage.login = ${login};
        localStorage.visited = Date.now();
      </script>`);
  }
}

/**
 * `/person?N` signs a person in. The title has their newest sign-in, by cookie and by storage.
 * @param {string} url
 * @param {import('node:http').ServerResponse} response
 */
function answerPerson(url, response) {
  const number = Number(url.split('?')[1]);
  const cookie = number ? { 'set-cookie': `person=${number}` } : {};
  response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store', ...cookie });
  response.end(`<!doctype html><script>
    if (${number}) localStorage.person = ${number};
    document.title = ['person', /person=(\\d+)/.exec(document.cookie)?.[1], localStorage.person].join(' ');
  </script>`);
}

/**
 * The login that a reply's page found in localStorage as it loaded.
 * @param {string} text
 */
export function storedLoginShown(text) {
  return Number(/^[^-\n]*Stored login (\d+)/m.exec(text)?.[1] ?? 0);
}

/**
 * The login that a reply's page shows: 0 if it is signed out, undefined if it shows no page.
 * @param {string} text
 */
export function loginShown(text) {
  const login = /^[^-\n]*(?:Shop|Receipt), login (\d+)/m.exec(text)?.[1];
  return login === undefined ? undefined : Number(login);
}
