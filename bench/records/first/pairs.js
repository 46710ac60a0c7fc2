// A table where a record takes two rows, and the one with its controls does not name it.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [
    { role: 'button', name: 'Refund' },
    { role: 'button', name: 'Archive' },
  ],
  render: (h, ui) => {
    const rows = ui.each((record, key) => [
      h('tr', { key: `${key}a` }, h('td', {}, record.name), h('td', {}, record.amount)),
      h(
        'tr',
        { key: `${key}b` },
        h('td', {}, ui.status(record)),
        h('td', {}, ui.button(record, 'Refund'), ui.button(record, 'Archive')),
      ),
    ]);
    return h('table', {}, h('tbody', {}, rows.flat()));
  },
};
