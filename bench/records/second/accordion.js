// An accordion with every panel open. Headings and panels are siblings, so nothing wraps a record.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [
    { role: 'textbox', name: 'Reason' },
    { role: 'checkbox', name: 'Receipt seen' },
    { role: 'button', name: 'Reject' },
  ],
  within: (record) => `region "${record.name}"`,
  render: (h, ui) => {
    const parts = ui.each((record, key) => {
      const [head, panel] = [`head${key}`, `panel${key}`];
      const toggle = { id: head, type: 'button', 'aria-expanded': 'true', 'aria-controls': panel };
      return [
        h(
          'h3',
          { key: head, style: { margin: '8px 0 0', background: '#eee' } },
          h('button', toggle, record.name),
        ),
        h(
          'div',
          { key: panel, id: panel, role: 'region', 'aria-labelledby': head },
          h('div', {}, `Claimed ${record.amount}. `, h('em', {}, ui.status(record))),
          h(
            'div',
            {},
            h('label', {}, 'Reason', ui.textbox(record)),
            h('label', {}, ui.checkbox(record), 'Receipt seen'),
            ui.button(record, 'Reject'),
          ),
        ),
      ];
    });
    return h('div', {}, parts.flat());
  },
};
