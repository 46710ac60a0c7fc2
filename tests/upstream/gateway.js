// Stands in front of a real Chromium's CDP endpoint: gateway.js CDP_URL TOKEN. It prints its own URL.
//
// /cdp wants the token as a header, as a hosted browser would. /playwrightworkspaces/ID/browsers is a
// stand-in for Azure Playwright Workspaces, whose endpoints are good for one connection. /drop cuts
// every connection, /silence leaves them open and passes nothing on, and /state counts them.
// After /cool, a request for a browser waits until /warm.

const { randomUUID } = require('node:crypto');
const http = require('node:http');
const net = require('node:net');

const [browser, token] = [new URL(process.argv[2]), process.argv[3]];
const [unused, open] = [new Set(), new Set()];
const isAuthorized = (request) => request.headers.authorization === `Bearer ${token}`;
let started = 0;
let [warmth, warm] = [Promise.resolve(), () => {}];

// What Azure's samples send, to ask for a browser and to connect to it.
const QUERY = { browser: 'chromium', playwrightVersion: 'cdp' };
const USER_AGENT = 'Chrome-DevTools-Protocol/1.3';

const server = http.createServer(async (request, response) => {
  const url = new URL(request.url, `ws://${request.headers.host}`);
  if (url.pathname === '/drop') open.forEach((socket) => socket.destroy());
  if (url.pathname === '/silence') open.forEach((socket) => socket.unpipe());
  if (url.pathname === '/cool') warmth = new Promise((resolve) => (warm = resolve));
  if (url.pathname === '/warm') warm();
  if (!url.pathname.endsWith('/browsers')) return response.end(JSON.stringify({ started, open: open.size }));
  if (!isAuthorized(request)) return response.writeHead(401).end();
  if (url.pathname.includes('/full/')) return response.writeHead(429).end();
  if (Object.entries(QUERY).some(([name, value]) => url.searchParams.get(name) !== value)) return response.writeHead(400).end();
  const path = `/session?key=${randomUUID()}`;
  unused.add(path);
  started++;
  await warmth;
  if (url.searchParams.get('shouldRedirect') !== 'false') return response.writeHead(302, { location: url.origin + path }).end();
  response.end(JSON.stringify({ sessionUrl: url.origin + path }));
});

server.on('upgrade', (request, client) => {
  const isNewSession = () => request.headers['user-agent'] === USER_AGENT && unused.delete(request.url);
  const isAdmitted = request.url.startsWith('/cdp') ? isAuthorized(request) : isNewSession();
  if (!isAdmitted) return client.end('HTTP/1.1 401 Unauthorized\r\n\r\n');
  const upstream = net.connect(browser.port, browser.hostname);
  const headers = Object.entries({ ...request.headers, host: browser.host }).map(([name, value]) => `${name}: ${value}\r\n`);
  upstream.write(`GET ${browser.pathname} HTTP/1.1\r\n${headers.join('')}\r\n`);
  open.add(client);
  for (const [from, to] of [[client, upstream], [upstream, client]]) {
    from.on('error', () => {}).on('close', () => open.delete(client) && to.destroy()).pipe(to);
  }
});

server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
