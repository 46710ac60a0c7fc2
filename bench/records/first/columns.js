// A comparison table, where a record is a column.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [
    { role: 'checkbox', name: 'Compare' },
    { role: 'button', name: 'Choose' },
  ],
  render: (h, ui) => {
    /** @type {(title: string, cell: (record: import('../layouts.js').Item) => unknown) => unknown} */
    const row = (title, cell) =>
      h(
        'tr',
        {},
        h('th', { scope: 'row' }, title),
        ui.each((record, key) => h('td', { key }, cell(record))),
      );
    const names = ui.each((record, key) => h('th', { key, scope: 'col' }, record.name));
    return h(
      'table',
      {},
      h('thead', {}, h('tr', {}, h('th', { scope: 'col' }, 'Offer'), names)),
      h(
        'tbody',
        {},
        row('Price', (record) => record.amount),
        row('Status', ui.status),
        row('Shortlist', (record) => ui.checkbox(record, 'Compare')),
        row('Decision', (record) => ui.button(record, 'Choose')),
      ),
    );
  },
};
