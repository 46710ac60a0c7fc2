// What a layout is built from: its records, and controls that report which one an event reached.

/** @typedef {import('../layouts.js').Item} Item */
/** @typedef {Item | Item[]} Subject */
/** @typedef {ReturnType<typeof makeUi>} Ui */

/**
 * @typedef {object} Scene A page's state.
 * @property {Item[]} records
 * @property {number} scrolled How many records have gone off the top.
 * @property {'kept' | 'reused' | 'replaced'} nodes
 * @property {number} generation Where nodes are replaced, a new one remounts them.
 * @property {'in' | 'beside' | 'none'} ticker Where `tick` shows.
 * @property {string} tick
 * @property {'overlay' | 'disabled' | 'none'} cover
 * @property {boolean} muted A setting that concerns no record.
 * @property {Record<number, Record<string, any>>} edits What the agent has done, by record.
 */

/**
 * @param {import('./frameworks.js').H} h
 * @param {Scene} scene
 * @param {(event: string, records: Item[], edit?: object) => void} reach
 */
export function makeUi(h, scene, reach) {
  const disabled = scene.cover === 'disabled';
  const generation = scene.nodes === 'replaced' ? scene.generation : 0;
  /** @param {Subject} subject */
  const edits = (subject) => scene.edits[[subject].flat()[0].id] ?? {};

  /**
   * @param {Subject} subject
   * @param {string} event
   * @param {(target: any) => object} [edit]
   */
  const on = (subject, event, edit) => ({
    [event]: (/** @type {any} */ { target }) => reach(event, [subject].flat(), edit?.(target)),
  });

  return {
    records: scene.records,
    scrolled: scene.scrolled,
    /** The key for what is outside `each`, so that it too is remounted. */
    generation,

    /**
     * Draws each record, with the key that keeps, reuses or replaces its nodes.
     * @template T
     * @param {(record: Item, key: string) => T} draw
     */
    each: (draw, records = scene.records) =>
      records.map((record, at) =>
        draw(record, `${generation}.${scene.nodes === 'reused' ? at : record.key}`),
      ),

    /**
     * Text that a press changes, and that may tick.
     * @param {Item} record
     */
    status: (record) =>
      (edits(record).pressed ? 'Requested' : 'Open') +
      (scene.ticker === 'in' ? ` ${scene.tick}` : ''),

    /**
     * @param {Subject} subject
     * @param {string} name
     * @param {string[]} [events] Each is reported, and the last has the effect.
     */
    button(subject, name, events = ['click']) {
      const handlers = events.map((event) =>
        on(subject, event, event === events.at(-1) ? () => ({ pressed: true }) : undefined),
      );
      return h('button', { type: 'button', disabled, on: Object.assign({}, ...handlers) }, name);
    },

    /** @type {(subject: Subject, label?: string) => unknown} */
    textbox: (subject, label) =>
      h('input', {
        'aria-label': label,
        disabled,
        value: edits(subject).text ?? '',
        on: on(subject, 'input', ({ value }) => ({ text: value })),
      }),

    /** @type {(subject: Subject, label?: string) => unknown} */
    checkbox: (subject, label) =>
      h('input', {
        type: 'checkbox',
        'aria-label': label,
        disabled,
        checked: edits(subject).checked ?? false,
        on: on(subject, 'change', ({ checked }) => ({ checked })),
      }),

    /** @type {(subject: Subject, label?: string) => unknown} */
    select: (subject, label) =>
      h(
        'select',
        {
          'aria-label': label,
          disabled,
          value: edits(subject).choice ?? 'Low',
          on: on(subject, 'change', ({ value }) => ({ choice: value })),
        },
        ...['Low', 'High'].map((value) => h('option', { value }, value)),
      ),
  };
}
