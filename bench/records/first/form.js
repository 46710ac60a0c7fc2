// A lone form, whose record shows only in the values of its fields.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'lone',
  controls: [
    { role: 'textbox', name: 'Note' },
    { role: 'combobox', name: 'Priority' },
    { role: 'checkbox', name: 'Active' },
    { role: 'button', name: 'Save' },
  ],
  render: (h, ui) => {
    /** @type {(label: string, value: string) => unknown} */
    const filled = (label, value) => h('label', {}, label, h('input', { value }));
    return ui.each((record, key) =>
      h(
        'form',
        { key },
        h('h2', {}, 'Edit entry'),
        filled('Title', record.name),
        filled('Amount', record.amount),
        h('label', {}, 'Note', ui.textbox(record)),
        ui.select(record, 'Priority'),
        h('label', {}, ui.checkbox(record), 'Active'),
        h('p', {}, ui.status(record)),
        ui.button(record, 'Save'),
      ),
    );
  },
};
