// A site with a login and two ways to order. It counts the requests that each action causes.

import { serve } from '../lib/http.js';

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
      <script>localStorage.visited = Date.now()</script>`);
  }
}

/**
 * The login that a reply's page shows: 0 if it is signed out, undefined if it shows no page.
 * @param {string} text
 */
export function loginShown(text) {
  const login = /^[^-\n]*(?:Shop|Receipt), login (\d+)/m.exec(text)?.[1];
  return login === undefined ? undefined : Number(login);
}
