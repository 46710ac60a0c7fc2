// A modal dialog that asks about several records at once.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'group',
  modal: true,
  controls: [
    { role: 'checkbox', name: 'Notify the owners' },
    { role: 'button', name: 'Delete' },
  ],
  render: (h, ui) =>
    h(
      'div',
      { key: ui.generation, role: 'dialog', 'aria-modal': 'true', 'aria-labelledby': 'question' },
      h('h2', { id: 'question' }, 'Delete these?'),
      h(
        'ul',
        {},
        ui.each((record, key) => h('li', { key }, `${record.name}, ${record.amount}`)),
      ),
      h('p', {}, ui.status(ui.records[0])),
      h('label', {}, ui.checkbox(ui.records), 'Notify the owners'),
      ui.button(ui.records, 'Delete'),
    ),
};
