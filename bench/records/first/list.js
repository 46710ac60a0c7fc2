// A list whose items act as soon as the mouse goes down.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [{ role: 'button', name: 'Delete' }, { role: 'checkbox' }],
  within: (record) => `listitem "${record.name}"`,
  render: (h, ui) =>
    h(
      'ul',
      {},
      ui.each((record, key) =>
        h(
          'li',
          { key, style: { display: 'flex', gap: '1em' } },
          ui.checkbox(record),
          h('p', {}, record.name),
          h('p', {}, record.amount),
          h('p', {}, ui.status(record)),
          ui.button(record, 'Delete', ['mousedown', 'click']),
        ),
      ),
    ),
};
