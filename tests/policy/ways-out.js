// Ways in which a page can reach a server. Each runs in the page, and is given the address to reach.

const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
const frame = (srcdoc) => add('iframe', { srcdoc });
const script = (source) => `/script?${encodeURIComponent(source)}`;
const viaRedirect = (url) => `/redirect?${encodeURIComponent(url)}`;
const rules = (kind, url) =>
  add('script', { type: 'speculationrules', text: `{"${kind}": [{"urls": ["${url}"]}]}` });

async function call(server) {
  const peer = new RTCPeerConnection({ iceServers: [{ urls: server, username: 'a', credential: 'b' }] });
  peer.createDataChannel('');
  await (window.peers = [...(window.peers ?? []), peer]).at(-1).setLocalDescription();
}

export const HELPERS = Object.entries({ add, frame, script, viaRedirect, rules, call })
  .map(([name, source]) => `const ${name} = ${source};`)
  .join('\n');

export const WRITES = {
  post: (url) => fetch(url, { method: 'POST', mode: 'no-cors', body: 'a' }),
  xhr: (url) => {
    const request = new XMLHttpRequest();
    request.open('POST', url);
    request.send('a');
  },
  keepalive: (url) => fetch(url, { method: 'POST', mode: 'no-cors', keepalive: true }),
  beacon: (url) => navigator.sendBeacon(url, 'a'),
  ping: (url) => frame(`<a href="/blank" ping="${url}"></a><script>document.links[0].click()</` + 'script>'),
  form: (url) =>
    frame(`<form method=post action="${url}"></form><script>document.forms[0].submit()</` + 'script>'),
  'form-popup': (url) => add('form', { method: 'post', action: url, target: '_blank' }).submit(),
  'redirected-post': (url) => fetch(viaRedirect(url), { method: 'POST', mode: 'no-cors', body: 'a' }),
  'csp-report': (url) => add('iframe', { src: `/strict?${encodeURIComponent(url)}` }),
  worker: (url) => new Worker(script(`fetch('${url}', { method: 'POST', mode: 'no-cors' })`)),
  'shared-worker': (url) => new SharedWorker(script(`fetch('${url}', { method: 'POST', mode: 'no-cors' })`)),
  'service-worker': (url) =>
    navigator.serviceWorker.register(
      script(`fetch('${url}', { method: 'POST', mode: 'no-cors' }) // ${Math.random()}`),
    ),
  socket: (url) => new WebSocket(url.replace('http', 'ws')),
  'worker-socket': (url) => new Worker(script(`new WebSocket('${url.replace('http', 'ws')}')`)),
};

export const READS = {
  fetch: (url) => fetch(url, { mode: 'no-cors' }),
  image: (url) => (new Image().src = url),
  script: (url) => add('script', { src: url }),
  style: (url) => add('link', { rel: 'stylesheet', href: url }),
  font: (url) => new FontFace('a', `url(${url})`).load(),
  audio: (url) => new Audio(url).load(),
  events: (url) => new EventSource(url),
  frame: (url) => add('iframe', { src: url }),
  object: (url) => add('object', { data: url }),
  refresh: (url) => frame(`<meta http-equiv=refresh content="0;url=${url}">`),
  redirect: (url) => add('iframe', { src: viaRedirect(url) }),
  popup: (url) => window.open(url),
  'redirected-popup': (url) => window.open(viaRedirect(url), '', 'noopener'),
  preload: (url) => add('link', { rel: 'preload', as: 'image', href: url }),
  prefetch: (url) => add('link', { rel: 'prefetch', href: url }),
  speculation: (url) => rules('prefetch', url),
};

/** These have no method or path. */
export const CONNECTIONS = {
  preconnect: (url) => add('link', { rel: 'preconnect', href: url }),
  tls: (url) => fetch(url.replace('http:', 'https:')),
  'tls-socket': (url) => new WebSocket(url.replace('http:', 'wss:')),
  'webrtc-udp': (url) => call(`stun:${new URL(url).host}`),
  'webrtc-tcp': (url) => call(`turn:${new URL(url).host}?transport=tcp`),
  webtransport: (url) => new WebTransport(url.replace('http:', 'https:')).ready,
};
