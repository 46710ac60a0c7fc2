// A table with a control of each kind in every row.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [
    { role: 'checkbox', name: (record) => `Select ${record.name}` },
    { role: 'combobox', name: 'Priority' },
    { role: 'textbox', name: 'Note' },
    { role: 'button', name: 'Approve' },
  ],
  within: (record) => `row "${record.name}"`,
  render: (h, ui) => {
    const titles = ['Pick', 'Name', 'Amount', 'Status', 'Urgency', 'Remark', 'Action'];
    const rows = ui.each((record, key) => {
      const cells = [
        ui.checkbox(record, `Select ${record.name}`),
        record.name,
        record.amount,
        ui.status(record),
        ui.select(record, 'Priority'),
        ui.textbox(record, 'Note'),
        ui.button(record, 'Approve'),
      ];
      return h('tr', { key }, ...cells.map((cell) => h('td', {}, cell)));
    });
    const head = h('tr', {}, ...titles.map((title) => h('th', {}, title)));
    return h('table', {}, h('thead', {}, head), h('tbody', {}, rows));
  },
};
