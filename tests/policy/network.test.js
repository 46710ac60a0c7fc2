// Network rules, against servers that count whatever reaches them.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { test } from 'node:test';

import { atExit, scratchFolder } from '../../bench/lib/cleanup.js';
import { serve } from '../../bench/lib/http.js';
import { eventually, guarded, site } from './support.js';
import { CONNECTIONS, HELPERS, READS, WRITES } from './ways-out.js';

const WAYS = { ...WRITES, ...READS, ...CONNECTIONS };
/** The page gives its attempts this long. Without rules all of them arrive, which the first test shows. */
const TRYING_MS = 2500;

/** Chromium does these only in a profile that it keeps. */
const OF_PROFILES = ['preconnect', 'speculation'];

async function allArrive(ways, arrived) {
  const missing = () => ways.filter((way) => !arrived.has(way));
  await eventually('every way', () => missing().length === 0).catch(() => assert.deepEqual(missing(), []));
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  atExit(() => server.close());
  return server.address().port;
}

/** Each way gets a port of its own, on which any connection or packet counts. */
async function forbiddenServer(ways) {
  const [arrived, urls] = [new Set(), {}];
  for (const way of ways) {
    const port = await listen(net.createServer((socket) => (arrived.add(way), socket.destroy())));
    dgram
      .createSocket('udp4', () => arrived.add(way))
      .bind(port, '127.0.0.1')
      .unref();
    urls[way] = `http://127.0.0.1:${port}/`;
  }
  return { arrived, urls };
}

/** A page that tries each way at every load. */
async function siteThatTries(urls, onRequest = () => {}) {
  const tries = Object.entries(urls).map(
    ([way, url]) => `(async () => (${WAYS[way]})('${url}'))().catch(() => {});`,
  );
  const rounds = { over: 0 };
  const origin = await serve((request, response) => {
    const [path, query = ''] = request.url.split('?').map(decodeURIComponent);
    const send = (type, body, headers) => response.writeHead(200, { 'content-type': type, ...headers }).end(body);
    if (path === '/redirect') return response.writeHead(307, { location: query }).end();
    if (path === '/script') return send('text/javascript', query);
    if (path === '/strict')
      return send('text/html', '<img src=a>', {
        'content-security-policy': `img-src 'none'; report-uri ${query}`,
      });
    onRequest(request);
    rounds.over += Number(path === '/over');
    const page = `<h1>Trying</h1><script>${HELPERS}${tries.join('\n')}setTimeout(() => fetch('/over'), ${TRYING_MS})</script>`;
    send('text/html', path === '/' ? page : '');
  });
  const during = async (action) => {
    const before = rounds.over;
    const result = await action();
    await eventually('the page to try its ways', () => rounds.over > before);
    return result;
  };
  return { origin, during };
}

function killBrowser(proxy) {
  const all = execFileSync('ps', ['-eo', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/ +/));
  const below = (parent) => all.filter(([, of]) => of === parent).flatMap((child) => [child, ...below(child[0])]);
  const [[pid]] = below(String(proxy.pid)).filter((words) => words.includes('--remote-debugging-pipe'));
  process.kill(Number(pid), 'SIGKILL');
  return eventually(
    'the browser to go',
    () => !execFileSync('ps', ['-eo', 'pid='], { encoding: 'utf8' }).split(/\s+/).includes(pid),
  );
}

test('nothing reaches a forbidden server: not after a reload, a crash or a resume either', async () => {
  const ways = Object.keys(WAYS).filter((way) => !OF_PROFILES.includes(way));
  const { arrived, urls } = await forbiddenServer(ways);
  const { origin, during } = await siteThatTries(urls);
  const proxy = await guarded(undefined);
  await proxy.ok('navigate', { url: origin });
  await allArrive(ways, arrived);

  // The browser that had no rules goes, and its tabs come back under them.
  await proxy.reload(`allow_origins = ["${origin}"]`);
  await proxy.call('browser_get_config');
  arrived.clear();
  assert.match(await during(() => proxy.ok('snapshot')), /restarted under the pipeline's network rules/);
  assert.match(
    await proxy.refused('navigate', { url: urls.fetch }),
    /Blocked by guard, since it is not in allow_origins/,
  );

  await proxy.reload(`deny_origins = ${JSON.stringify(Object.values(urls).map((url) => new URL(url).host))}`);
  await during(() => proxy.ok('navigate', { url: origin }));

  await killBrowser(proxy);
  await proxy.call('browser_get_config');
  assert.match(await during(() => proxy.ok('snapshot')), /crash/);

  const [, id] = /\b([0-9a-f]{8})\b/.exec((await proxy.mustCall('list_sessions')).text);
  await proxy.close();
  const next = await guarded(`allow_origins = ["${origin}"]`, { home: proxy.home });
  await during(() => next.mustCall('resume_session', { session_id: id }));
  assert.deepEqual([...arrived], []);
  const blocked = next
    .audit()
    .flatMap(({ decisions }) => decisions.filter(({ verdict }) => verdict === 'blocked'));
  assert.ok(blocked.some(({ subject }) => subject === `POST ${urls.beacon}`));
  await next.close();
});

test('nor from a profile that the browser keeps', async () => {
  const ways = [...OF_PROFILES, 'webrtc-udp', 'service-worker'];
  const { arrived, urls } = await forbiddenServer(ways);
  const { origin, during } = await siteThatTries(urls);
  const proxy = await guarded(undefined, { flags: ['--user-data-dir', scratchFolder()] });
  await proxy.ok('navigate', { url: origin });
  await allArrive(ways, arrived);
  await proxy.reload(`allow_origins = ["${origin}"]`);
  await proxy.call('browser_get_config');
  arrived.clear();
  await during(() => proxy.ok('navigate', { url: origin }));
  assert.deepEqual([...arrived], []);
  await proxy.close();
});

test('rules for methods and paths hold inside TLS too', async () => {
  const pem = execFileSync(
    'openssl',
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=a -keyout - -out -'.split(' '),
    { stdio: 'pipe' },
  );
  const arrived = new Set();
  const note = (request) => arrived.add(request.url.split('/')[2]);
  const server = https.createServer(
    { key: pem, cert: pem },
    (request, response) => (note(request), response.end()),
  );
  const port = await listen(server.on('upgrade', (request, socket) => (note(request), socket.destroy())));
  const ways = Object.keys({ ...WRITES, ...READS });
  // Behind a proxy, today's Chromium does not speculate. If it did, it would be on a page's own site.
  const urlOf = (way) => `${way === 'speculation' ? '' : `https://127.0.0.1:${port}`}/%41dmin/${way}`;
  const { origin, during } = await siteThatTries(Object.fromEntries(ways.map((way) => [way, urlOf(way)])), note);
  const config = { browser: { launchOptions: { args: ['--ignore-certificate-errors'] } } };
  const proxy = await guarded('allow_origins = ["127.0.0.1"]', {
    config,
    flags: ['--user-data-dir', scratchFolder()],
  });
  const tried = async () => {
    await proxy.ok('close');
    arrived.clear();
    await during(() => proxy.call('browser_navigate', { url: origin }));
    return ways.filter((way) => arrived.has(way));
  };
  await tried();
  await allArrive(
    ways.filter((way) => way !== 'speculation'),
    arrived,
  );

  await proxy.reload('read_only = true');
  assert.deepEqual(
    (await tried()).filter((way) => way in WRITES),
    [],
  );
  assert.ok(arrived.has('image'));

  await proxy.reload('confirm_requests = ["* /admin/*"]');
  assert.deepEqual(await tried(), []);
  await proxy.close();
});

test("allowed requests go through the user's proxy, and others do not", async () => {
  const { origin, sent } = await site({
    '/': `<img src="http://a.invalid/"><script>fetch('/order', { method: 'POST', body: 'é'.repeat(200000) }); new WebSocket('ws://' + location.host)</script>`,
  });
  const seen = [];
  const theirs = http.createServer((request, response) => {
    seen.push(request.url);
    if (!request.url.startsWith(origin)) return response.destroy();
    const onward = http.request(request.url, { method: request.method, headers: request.headers });
    request
      .pipe(onward)
      .on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
  });
  const port = await listen(theirs.on('connect', (request, socket) => (seen.push(request.url), socket.destroy())));
  const proxy = await guarded(`allow_origins = ["${origin}"]`, {
    flags: ['--proxy-server', `http://127.0.0.1:${port}`],
  });
  assert.match(await proxy.ok('navigate', { url: origin }), /Blocked by guard.*http:\/\/a\.invalid/);
  await eventually('the socket and the order', () => seen.includes(new URL(origin).host) && sent.length > 0);
  assert.deepEqual(sent, [`POST /order ${'é'.repeat(200000)}`]);
  assert.ok(seen.includes(`${origin}/order`));
  assert.deepEqual(
    seen.filter((url) => !url.includes(new URL(origin).host)),
    [],
  );
  await proxy.close();
});

test('a browser that cannot enforce rules is refused, and so are the ways round them', async () => {
  const { origin, sent } = await site({});
  const borrowing = await guarded('read_only = true', { flags: ['--cdp-endpoint', origin] });
  assert.match(await borrowing.refused('navigate', { url: origin }), /network rules.*started elsewhere/);
  assert.deepEqual(sent, []);
  await borrowing.close();

  const proxy = await guarded('allow_origins = ["127.0.0.1"]');
  assert.match(await proxy.refused('run_code_unsafe', { code: 'async () => {}' }), /Refused by guard/);
  for (const url of ['file:///', 'chrome://settings', ' view-source:file:///'])
    assert.match(await proxy.refused('navigate', { url }), /Refused by guard/);
  const closed = net.createServer();
  const port = await listen(closed);
  closed.close();
  assert.match(
    await proxy.refused('navigate', { url: `http://127.0.0.1:${port}` }),
    /Could not reach .* \(ECONNREFUSED\)/,
  );
  await proxy.close();
});
