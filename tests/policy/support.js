// A proxy with `guard` in its chain, and a user who answers through the client. PWPROXY_BIN names the binary.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { text as bodyOf } from 'node:stream/consumers';
import { after } from 'node:test';

import { scratchFolder, undoAll } from '../../bench/lib/cleanup.js';
import { serve } from '../../bench/lib/http.js';
import { chainWithGuard, proxyCommand, startProxy } from '../../bench/lib/servers.js';
import { eventually } from '../support/checks.mjs';

export { eventually };

export const YES = { action: 'accept', content: { allow: true } };
export const NO = { action: 'decline' };

after(undoAll);

/** `questions` has the text of each, and `answer` gives the result. Without `elicits` the client cannot ask. */
export async function guarded(
  config,
  { flags = [], elicits = true, chain = (text) => text, config: upstreams, ...more } = {},
) {
  const file = path.join(scratchFolder(), 'pipeline.toml');
  fs.writeFileSync(file, chain(chainWithGuard(config)));
  if (upstreams) {
    fs.writeFileSync(`${file}.json`, JSON.stringify(upstreams));
    flags = [...flags, '--config', `${file}.json`];
  }
  const capabilities = elicits ? { elicitation: {} } : {};
  const proxy = await startProxy({ flags: ['--pipeline', file, ...flags], capabilities, ...more });
  const reloads = () => proxy.stderr.split('reloaded the pipeline').length;
  proxy.answers['elicitation/create'] = ({ message }) => (proxy.questions.push(message), proxy.answer());
  return Object.assign(proxy, {
    questions: [],
    answer: () => NO,
    ok: async (tool, args) => (await proxy.mustCall(`browser_${tool}`, args)).text,
    async refused(tool, args) {
      const { text, isError } = await proxy.call(`browser_${tool}`, args);
      assert.ok(isError, `${tool} ${JSON.stringify(args)} succeeded:\n${text}`);
      return text;
    },
    async reload(next) {
      proxy.stderr = '';
      fs.writeFileSync(file, chain(chainWithGuard(next)));
      await eventually('the reload', () => reloads() > 1);
    },
    audit: () => proxyCommand(proxy.home, ['history', 'export']).trim().split('\n').map(JSON.parse),
  });
}

/** Serves pages by path. `sent` has each request that is no plain GET of one, as `METHOD path body`. */
export async function site(pages) {
  const sent = [];
  const origin = await serve(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://127.0.0.1');
    const isPage = request.method === 'GET' && (pathname in pages || pathname === '/favicon.ico');
    if (!isPage) sent.push(`${request.method} ${request.url} ${await bodyOf(request)}`.trim());
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(pages[pathname] ?? '<h1>Received</h1>');
  });
  return { origin, sent };
}
