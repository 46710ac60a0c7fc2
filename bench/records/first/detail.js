// A detail pane whose heading is the same for every record.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'lone',
  controls: [
    { role: 'button', name: 'Delete' },
    { role: 'textbox', name: 'Reply' },
  ],
  render: (h, ui) =>
    ui.each((record, key) =>
      h(
        'div',
        { key },
        h('h2', {}, 'Message'),
        h('p', {}, `About ${record.name}`),
        h('p', {}, `Please settle ${record.amount} this week.`),
        h('p', {}, ui.status(record)),
        ui.textbox(record, 'Reply'),
        ui.button(record, 'Delete'),
      ),
    ),
};
