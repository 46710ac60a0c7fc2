// The page. It draws what the server orders, so that no change passes through the proxy.

import { FRAMEWORKS } from './frameworks.js';
import { makeUi } from './ui.js';

/** @typedef {import('./ui.js').Scene} Scene */

const { document, history, WebSocket } = /** @type {any} */ (globalThis);

/** @type {import('./frameworks.js').App} */
let app;

/**
 * Sent with the next acknowledgement. The proxy would wait for the answer to a handler's own message.
 * @type {import('../site.js').Reached[]}
 */
const reached = [];

/** @type {Parameters<typeof makeUi>[2]} */
function reach(event, records, edit) {
  reached.push({ event, records });
  if (!edit) return;
  const { id } = records[0];
  app.update((/** @type {Scene} */ scene) => ({
    ...scene,
    edits: { ...scene.edits, [id]: { ...scene.edits[id], ...edit } },
  }));
}

/** @param {Partial<Scene> & {url?: string}} patch */
function change({ url, ...patch }) {
  if (url) history.replaceState(null, '', url);
  return app.update((scene) => ({ ...scene, ...patch }));
}

/** @param {{file: string, framework: 'react' | 'vue', scene: Scene, advance: Partial<Scene>}} order */
async function show({ file, framework, scene: initial, advance }) {
  /** @type {{default: import('../layouts.js').Layout}} */
  const { default: layout } = await import(file);
  app?.unmount();
  const root = document.createElement('div');
  document.body.replaceChildren(root);
  app = FRAMEWORKS[framework](root, initial, (h, /** @type {Scene} */ scene) => {
    const header = h(
      'header',
      {},
      h(
        'button',
        { 'aria-pressed': scene.muted, on: { click: () => change({ muted: true }) } },
        'Mute',
      ),
      h('button', { on: { click: () => change(advance) } }, 'Advance'),
    );
    const overlay = { position: 'absolute', inset: 0, zIndex: 9, background: '#fff8' };
    return h(
      'div',
      {},
      layout.modal ? null : header,
      h(
        'main',
        { style: { position: 'relative' } },
        h('h1', {}, 'Records'),
        scene.ticker === 'beside' ? h('p', {}, `Sync ${scene.tick}`) : null,
        layout.render(h, makeUi(h, scene, reach)),
        scene.cover === 'overlay' ? h('div', { style: overlay }) : null,
      ),
    );
  });
}

const socket = new WebSocket(document.documentElement.dataset.orders);
socket.onmessage = async (/** @type {{data: string}} */ { data }) => {
  const order = JSON.parse(data);
  let error;
  try {
    if (order.show) await show(order.show);
    if (order.change) await change(order.change);
  } catch (thrown) {
    error = String(thrown);
  }
  if (!order.silent) socket.send(JSON.stringify({ reached: reached.splice(0), error }));
};
