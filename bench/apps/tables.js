// A button above a table of any length, with a link and a button in each row.

import { serve } from '../lib/http.js';

/**
 * Most real pages have a timer that changes nothing, which defeats a cache that goes by activity.
 * @param {number} rows
 * @param {string} visit Shown in the heading and the status, so that no older look passes for new.
 */
function page(rows, visit) {
  const row = (/** @type {number} */ id) =>
    `<tr><td>${id}</td><td><a href="/orders/${id}">Order ${id}</a></td>` +
    `<td>Customer ${id}</td><td><button>Edit</button></td></tr>`;
  return `<!doctype html><html lang="en"><title>Orders</title><link rel="icon" href="data:,">
    <h1>Visit ${visit} to the orders</h1>
    <button id="save">Save</button><p role="status">Not saved</p>
    <table>${Array.from({ length: rows }, (_, at) => row(at + 1)).join('')}</table>
    <script>
      setInterval(() => {}, 250);
      document.querySelector('#save').addEventListener('click', () => {
        document.querySelector('p').textContent = 'Visit ${visit} is saved';
      });
    </script>`;
}

export async function tables() {
  const origin = await serve((request, response) => {
    const [, rows, visit = '1'] = /^\/(\d{1,6})(?:\?visit=(\d+))?$/.exec(request.url ?? '') ?? [];
    if (!rows) return void response.writeHead(404).end('Not found');
    response.writeHead(200, { 'content-type': 'text/html' }).end(page(Number(rows), visit));
  });
  return {
    url: `${origin}/200`,
    /** @type {(rows: number, visit: number) => string} */
    urlOf: (rows, visit) => `${origin}/${rows}?visit=${visit}`,
  };
}
