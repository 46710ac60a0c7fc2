// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * Tells page scripts what only the page's own world knows: which elements listen to the pointer, and
 * which have closed shadow roots. The two worlds share no objects, so it speaks in DOM events, whose
 * names the page cannot guess. docs/page-scripts.md lists them.
 * @param {import('./causes').Causes} causes
 * @param {string} key
 */
function watchListeners({ wrap }, key) {
  const [PRESS, HOVER, DRAG, DROP, DELEGATES] = [1, 2, 4, 8, 16];
  /** @type {[number, string][]} */
  const KINDS = [
    [
      PRESS,
      'Click DoubleClick dblclick auxclick ContextMenu MouseDown MouseUp PointerDown PointerUp TouchStart TouchEnd',
    ],
    [HOVER, 'MouseOver MouseEnter MouseMove PointerOver PointerEnter PointerMove'],
    [DRAG, 'DragStart'],
    [DROP, 'Drop DragOver'],
  ];
  const INPUTS =
    'pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu drop keydown keypress keyup beforeinput input change';
  const MOST_PENDING = 100_000;

  const { apply } = Reflect;
  const { keys } = Object;
  const { addEventListener, dispatchEvent } = EventTarget.prototype;
  const { composedPath, preventDefault, stopImmediatePropagation } = Event.prototype;
  const { querySelectorAll } = Element.prototype;
  const [NativeElement, Custom, Focus] = [Element, CustomEvent, FocusEvent];

  const named = KINDS.flatMap(([kind, names]) =>
    names.split(' ').map((name) => /** @type {const} */ ([name, kind])),
  );
  const kindOfType = new Map(named.map(([name, kind]) => [name.toLowerCase(), kind]));
  const kindOfProp = new Map(named.map(([name, kind]) => [`on${name}`, kind]));

  /** @type {WeakMap<Element, {type: string, listener: unknown}[]>} */
  const added = new WeakMap();
  /** @type {WeakMap<Element, number>} */
  let told = new WeakMap();
  /** @type {WeakMap<Element, ShadowRoot>} */
  const closedRoots = new WeakMap();
  /** @type {Set<Element>} Those whose own listeners may have changed. */
  const touched = new Set();
  /** @type {Set<Element>} Those that have come into the document, with all that is in them. */
  const arrived = new Set();
  /** @type {Map<unknown, Set<string>>} The selectors that jQuery listens for, by where it listens. */
  const delegated = new Map();
  /** Until then there is nothing to tell, and no need to look. */
  let hasAny = document.readyState !== 'loading';
  let looksAtAll = true;
  let lastCausedAt = Infinity;
  /** @type {Set<string>} A page can add a key of its own, but can do nothing about another. */
  const guardKeys = new Set();

  /** @type {(set: Set<Element>, element: any) => void} */
  function note(set, element) {
    if (set.size > MOST_PENDING) looksAtAll = true;
    if (!looksAtAll && element instanceof NativeElement) set.add(element);
  }

  /** @param {any} target */
  function noteListener(target) {
    looksAtAll ||= !hasAny;
    hasAny = true;
    note(touched, target);
  }

  wrap(EventTarget.prototype, 'addEventListener', (call, [type, listener], self) => {
    call();
    if (!kindOfType.has(type) || !listener) return;
    noteListener(self);
    if (!(self instanceof NativeElement)) return;
    const others = (added.get(self) ?? []).filter((it) => it.type !== type || it.listener !== listener);
    added.set(self, [...others.slice(-30), { type, listener }]);
  });
  wrap(EventTarget.prototype, 'removeEventListener', (call, [type, listener], self) => {
    call();
    const all = kindOfType.has(type) && added.get(self);
    if (!all) return;
    added.set(
      self,
      all.filter((it) => it.type !== type || it.listener !== listener),
    );
    note(touched, self);
  });
  /** @type {[Function, number][]} */
  const handlerGetters = [];
  /** @type {WeakSet<Element>} */
  const hasHandlers = new WeakSet();
  for (const owner of [HTMLElement.prototype, SVGElement.prototype]) {
    for (const [type, kind] of kindOfType) {
      const property = Object.getOwnPropertyDescriptor(owner, `on${type}`);
      if (!property?.get) continue;
      handlerGetters.push([property.get, kind]);
      wrap(property, 'set', (call, _args, self) => (call(), hasHandlers.add(self), noteListener(self)));
      Object.defineProperty(owner, `on${type}`, property);
    }
  }
  wrap(Element.prototype, 'attachShadow', (call, [options], self) => {
    const root = call();
    if (options?.mode === 'closed') closedRoots.set(self, root);
    told.delete(self);
    noteListener(self);
    note(arrived, self);
    return root;
  });

  /**
   * What jQuery keeps of a target's handlers, by event type.
   * @type {(target: any, names: string[]) => Record<string, {selector?: string}[]> | undefined}
   */
  function jQueryEvents(target, names) {
    const name = names.find(
      (it) => /^jQuery\d+$/.test(it) && (target[it]?.events || typeof target[it] === 'number'),
    );
    return name && (target[name].events ?? Reflect.get(window, 'jQuery')?._data?.(target, 'events'));
  }

  /**
   * The kinds that a target hears for itself through jQuery. Its other handlers are for what is in it.
   * @param {unknown} target
   * @param {Record<string, {selector?: string}[]>} events
   */
  function sortHandlers(target, events) {
    let own = 0;
    for (const type of keys(events).filter((it) => kindOfType.has(it))) {
      for (const { selector } of events[type]) {
        if (!selector) own |= kindOfType.get(type) ?? 0;
        if (!selector || kindOfType.get(type) !== PRESS || delegated.get(target)?.has(selector)) continue;
        delegated.set(target, (delegated.get(target) ?? new Set()).add(selector));
        looksAtAll = true;
      }
    }
    return own;
  }

  /** @type {WeakSet<Element>} */
  const delegatedTo = new WeakSet();

  /** @param {any} element */
  function kindsOf(element) {
    const names = keys(element);
    let kinds = 0;
    for (const { type } of added.get(element) ?? []) kinds |= kindOfType.get(type) ?? 0;
    const events = kinds ? jQueryEvents(element, names) : undefined;
    if (events) kinds = sortHandlers(element, events) | (delegated.has(element) ? DELEGATES : 0);
    // React listens for everything at its root, and sets an empty `onclick` on what has an `onClick`.
    if (names.some((name) => name.startsWith('_reactListening'))) kinds = 0;
    for (const [get, kind] of hasHandlers.has(element) ? handlerGetters : []) {
      try {
        if (apply(get, element, []) && !names.some((name) => name.startsWith('_react'))) kinds |= kind;
      } catch {
        // The getter is that of the other kind of element.
      }
    }
    for (const name of names) {
      const props = /^__react(Props|EventHandlers)\$/.test(name) && element[name];
      for (const prop of props ? keys(props) : []) kinds |= props[prop] ? (kindOfProp.get(prop) ?? 0) : 0;
      // Svelte and Solid keep the handlers that they delegate under the event's name.
      if (/^(__|\$\$)[a-z]+$/.test(name) && element[name]) kinds |= kindOfType.get(name.slice(2)) ?? 0;
    }
    return kinds | (delegatedTo.has(element) ? PRESS : 0);
  }

  /** @type {(target: EventTarget, event: Event) => boolean} */
  const send = (target, event) => apply(dispatchEvent, target, [event]);

  /** @param {Element} element */
  function tell(element) {
    const root = !told.has(element) && closedRoots.get(element);
    // A custom event's detail takes no node from one world to another.
    if (root) send(window, new Focus(`${key}root`, { relatedTarget: root }));
    const kinds = kindsOf(element);
    if (kinds !== (told.get(element) ?? 0))
      send(element, new Custom(`${key}listens`, { detail: kinds, composed: true }));
    if (kinds || root || told.has(element)) told.set(element, kinds);
  }

  /** @param {Element | ShadowRoot} top */
  function tellAll(top) {
    const all =
      top instanceof NativeElement ? [top, ...apply(querySelectorAll, top, ['*'])] : top.querySelectorAll('*');
    for (const element of all) {
      tell(element);
      const root = element.shadowRoot ?? closedRoots.get(element);
      if (root) tellAll(root);
    }
  }

  function findDelegates() {
    for (const [target, selectors] of delegated) {
      const holder = target instanceof NativeElement ? target : document.documentElement;
      if (!holder.isConnected) delegated.delete(target);
      for (const selector of selectors) {
        try {
          for (const element of apply(querySelectorAll, holder, [selector.replace(/^\s*>/, ':scope >')])) {
            if (!delegatedTo.has(element)) note(touched, element);
            delegatedTo.add(element);
          }
        } catch {
          // jQuery knows selectors that the browser does not.
          selectors.delete(selector);
        }
      }
    }
  }

  /** @param {any} event Its detail is `all` from a script that knows nothing yet. */
  function onAsk({ type, detail }) {
    key = type.slice(0, -'ask'.length);
    if (detail === 'all') [told, looksAtAll] = [new WeakMap(), true];
    const events = hasAny ? jQueryEvents(document, keys(document)) : undefined;
    if (events) sortHandlers(document, events);
    // The first round may find selectors that jQuery listens for, and the second tells what fits them.
    for (let round = 0; hasAny && round < 2; round++) {
      if (looksAtAll || arrived.size + touched.size > 0) findDelegates();
      const tops = looksAtAll ? [document.documentElement] : [...arrived];
      looksAtAll = false;
      for (const top of tops) if (top?.isConnected) tellAll(top);
      for (const element of touched) if (element.isConnected) tell(element);
      arrived.clear();
      touched.clear();
    }
  }

  /**
   * A guard has to hear an input before any listener of the page, and only ours was added that early.
   * @param {Event} event
   */
  function onInput(event) {
    for (const guardKey of guardKeys) {
      const [target] = apply(composedPath, event, []);
      const detail = `${event.type} ${event.isTrusted}`;
      if (send(target, new Custom(`${guardKey}input`, { detail, cancelable: true, composed: true }))) continue;
      apply(preventDefault, event, []);
      apply(stopImmediatePropagation, event, []);
    }
  }

  const onWhy = (/** @type {Event} */ { type }) =>
    send(window, new Custom(`${type.slice(0, -'why'.length)}cause`, { detail: lastCausedAt }));
  const onGuard = (/** @type {any} */ { type, detail }) =>
    void guardKeys[detail ? 'add' : 'delete'](type.slice(0, -'guard'.length));

  return {
    /** Safe to repeat. */
    attach(newKey = key) {
      apply(addEventListener, window, [`${newKey}ask`, onAsk]);
      apply(addEventListener, window, [`${newKey}guard`, onGuard]);
      apply(addEventListener, window, [`${newKey}why`, onWhy]);
      for (const type of INPUTS.split(' ')) apply(addEventListener, window, [type, onInput, true]);
    },
    /** @type {(record: MutationRecord, causedAt: number) => void} */
    onMutation({ target, type, addedNodes }, causedAt) {
      lastCausedAt = causedAt;
      if (type === 'attributes') note(touched, target);
      for (const node of hasAny && !looksAtAll ? addedNodes : []) note(arrived, node);
    },
  };
}

/** @typedef {ReturnType<typeof watchListeners>} Listeners */

module.exports = { watchListeners };
