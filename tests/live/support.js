// A reader of the live stream, a person at its controls, and a site to use them on.

import assert from 'node:assert/strict';
import { text as bodyOf } from 'node:stream/consumers';

import { serve } from '../../bench/lib/http.js';
import { eventually } from '../support/checks.mjs';

export { eventually, has, lacks } from '../support/checks.mjs';

export const refOf = (text, name) =>
  new RegExp(`"${name}".*?\\[ref=(e\\d+)\\]`).exec(text)?.[1] ?? assert.fail(`No ${name} in:\n${text}`);

export async function send(server, key, path, body) {
  const headers = key ? { authorization: `Bearer ${key}` } : {};
  const options = body === undefined ? { headers } : { headers, method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(new URL(path, server.link), options);
  return { status: response.status, text: await response.text() };
}

/** Reads the stream, and keeps every line. */
export async function follow(server, key, query = '') {
  const stop = new AbortController();
  const options = { headers: { authorization: `Bearer ${key}` }, signal: stop.signal };
  const response = await fetch(new URL(`/inspector/live?${query}`, server.link), options);
  assert.equal(response.status, 200);
  const lines = [];
  const read = async () => {
    let rest = '';
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      const pieces = (rest + chunk).split('\n');
      rest = pieces.pop();
      lines.push(...pieces.filter(Boolean).map((line) => JSON.parse(line)));
    }
  };
  read().catch((error) => assert.notEqual(error.name, 'SyntaxError'));
  const last = (...types) => lines.findLast(({ type }) => types.includes(type));
  await eventually('a first state', () => last('state'));
  assert.equal(lines[0].type, 'state');
  return {
    lines,
    last,
    close: () => stop.abort(),
    /** The first session that passes the check, once there is one. */
    session: (check = () => true) => eventually(String(check), () => last('state').sessions.find(check)),
    screen: (check) => eventually(String(check), () => [last('frame', 'no-screen')].find((it) => it && check(it))),
  };
}

export function personAt(server, id) {
  const post = async (deed, body = {}) => {
    const { status, text } = await send(server, server.controlKey, `/inspector/sessions/${id}/${deed}`, body);
    assert.equal(status, 200, text);
  };
  const input = (...events) => post('input', { events });
  const keys = (all) => input(...all.flatMap((key) => ['keydown', 'keyup'].map((type) => ({ type, key }))));
  return {
    input,
    takeOver: () => post('take-over'),
    handBack: () => post('hand-back'),
    press: (...all) => keys(all),
    type: (text) => keys([...text]),
    /** Clicks in a row of a page of `site`. */
    click: (row) => input(...['down', 'up'].map((type) => ({ type, x: 20, y: row * ROW_PX + ROW_PX / 2 }))),
  };
}

export const ROW_PX = 40;

/**
 * Serves pages whose controls stand in rows. A page is text, or a function of the request.
 * `note(what)` in a page adds to `notes`.
 */
export async function site(pages) {
  const prelude = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
    <style>body { margin: 0 } input, button, iframe, [contenteditable] {
      display: block; box-sizing: border-box; width: 200px; height: ${ROW_PX}px; border: 0 }</style>
    <script>const note = (what) => navigator.sendBeacon('/note', what)</script>`;
  const notes = [];
  const origin = await serve(async (request, response) => {
    const [url, body] = [new URL(request.url, 'http://127.0.0.1'), await bodyOf(request)];
    if (url.pathname === '/note') notes.push(body);
    const page = pages[url.pathname] ?? '';
    const html = typeof page === 'function' ? page({ url, body, request, response }) : page;
    response.setHeader('content-type', 'text/html').end(prelude + html);
  });
  return { origin, notes, noted: (what) => eventually(`the note ${what}`, () => notes.includes(what)) };
}
