// A toolbar that stands above its record, and stays when a keyed record goes.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'lone',
  controls: [
    { role: 'button', name: 'Publish' },
    { role: 'button', name: 'Discard' },
  ],
  render: (h, ui) => [
    h(
      'div',
      { key: `tools${ui.generation}`, role: 'toolbar', 'aria-label': 'Document' },
      ui.button(ui.records, 'Publish', ['pointerdown', 'click']),
      ui.button(ui.records, 'Discard', ['pointerdown']),
    ),
    ...ui.each((record, key) =>
      h(
        'article',
        { key },
        h('h2', {}, record.name),
        h('p', {}, `The budget is ${record.amount}.`),
        h('p', {}, ui.status(record)),
      ),
    ),
  ],
};
