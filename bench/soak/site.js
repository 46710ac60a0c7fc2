// The lists of orders as a site on loopback.

import { randomBytes } from 'node:crypto';

import { serve } from '../lib/http.js';
import { customer, EXPORT_BYTES, listAt, orderName, SECTIONS } from './orders.js';

/** @param {{list: number, rows: number}} which */
function page({ list, rows }) {
  const row = (/** @type {number} */ at) =>
    `<tr><td><a href="/orders/${at}">${orderName(list, at)}</a><td>${customer(list, at)}
     <td><button onclick="pay('${orderName(list, at)}')">Pay</button>`;
  return `<!doctype html><title>List ${list}</title><link rel="icon" href="data:,">
    <nav>${SECTIONS.map((name) => `<a href="/${name}">${name}</a>`).join(' ')}</nav>
    <main>
      <h1>List ${list}</h1>
      <input aria-label="Note">
      <button onclick="orders.innerHTML = orders.innerHTML; say('Redrawn')">Redraw</button>
      <button onclick="console.error('List ${list} is out of step')">Sync</button>
      <a href="/export?list=${list}">Export</a>
      <p role="status" id="news">Ready</p>
      <table id="orders">${Array.from({ length: rows }, (_, at) => row(at)).join('')}</table>
    </main>
    <script>
      const say = (text) => (news.textContent = text);
      async function pay(order) {
        await fetch('/pay', { method: 'POST', body: order });
        localStorage.paid = order;
        console.log('Paid ' + order);
        say('Paid ' + order);
      }
    </script>`;
}

/** @returns {Promise<string>} The origin. */
export function serveOrders() {
  return serve(({ url = '' }, response) => {
    if (url === '/pay') return void response.writeHead(200).end('Paid');
    if (url.startsWith('/export')) {
      const disposition = `attachment; filename=list-${listAt(url).list}.bin`;
      response.writeHead(200, { 'content-disposition': disposition });
      return void response.end(randomBytes(EXPORT_BYTES));
    }
    response.writeHead(200, { 'content-type': 'text/html' }).end(page(listAt(url)));
  });
}
