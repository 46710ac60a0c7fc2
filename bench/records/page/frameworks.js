// React and Vue behind one interface, so that a layout is written once. Runs in the page.

/**
 * Makes an element. Handlers go in `on`, by the DOM's names for their events.
 * @typedef {(tag: string, props: Record<string, any>, ...children: unknown[]) => unknown} H
 */

/**
 * @typedef {object} App
 * @property {(change: (state: any) => any) => Promise<void>} update Resolves once it is drawn.
 * @property {() => void} unmount
 */

/** @typedef {(root: unknown, initial: any, view: (h: H, state: any) => unknown) => App} Mount */

const { React, ReactDOM, Vue } = /** @type {any} */ (globalThis);

/** @type {Record<string, string>} */
const REACT_EVENTS = {
  dblclick: 'onDoubleClick',
  input: 'onChange',
  keydown: 'onKeyDown',
  keyup: 'onKeyUp',
  mousedown: 'onMouseDown',
  mouseup: 'onMouseUp',
  pointerdown: 'onPointerDown',
  pointerup: 'onPointerUp',
};

/**
 * @param {Record<string, any>} props
 * @param {Record<string, string>} [irregular]
 */
function withHandlers({ on = {}, ...props }, irregular = {}) {
  for (const [event, handler] of Object.entries(on)) {
    props[irregular[event] ?? `on${event[0].toUpperCase()}${event.slice(1)}`] = handler;
  }
  return props;
}

/** @type {Mount} */
function react(element, initial, view) {
  /** @type {H} */
  const h = (tag, props, ...children) =>
    React.createElement(tag, withHandlers(props, REACT_EVENTS), ...children);
  /** @type {(change: unknown) => void} */
  let setState;
  function Root() {
    const [state, set] = React.useState(initial);
    setState = set;
    return view(h, state);
  }
  const root = ReactDOM.createRoot(element);
  ReactDOM.flushSync(() => root.render(React.createElement(Root)));
  return {
    update: async (change) => ReactDOM.flushSync(() => setState(change)),
    unmount: () => root.unmount(),
  };
}

/** @type {Mount} */
function vue(element, initial, view) {
  /** @type {H} */
  const h = (tag, props, ...children) => Vue.h(tag, withHandlers(props), children);
  const state = Vue.shallowRef(initial);
  const app = Vue.createApp({ render: () => view(h, state.value) });
  app.mount(element);
  return {
    update: (change) => {
      state.value = change(state.value);
      return Vue.nextTick();
    },
    unmount: () => app.unmount(),
  };
}

export const FRAMEWORKS = { react, vue };
