// A side drawer with records as terms and definitions, over a footer that acts on them all.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'group',
  controls: [
    { role: 'combobox', name: 'Speed' },
    { role: 'textbox', name: 'Memo' },
    { role: 'button', name: 'Send payments' },
  ],
  render: (h, ui) => {
    const terms = ui.each((record, key) => [
      h('dt', { key: `${key}t` }, record.name),
      h('dd', { key: `${key}d` }, record.amount),
    ]);
    const style = {
      position: 'absolute',
      top: 0,
      right: 0,
      bottom: 0,
      width: '360px',
      padding: '12px',
      display: 'flex',
      flexDirection: 'column',
      background: '#fff',
      boxShadow: '0 0 8px #888',
    };
    return h(
      'div',
      { style: { position: 'relative', height: '440px' } },
      h('p', {}, 'Payments that are sent before noon arrive on the same day.'),
      h(
        'aside',
        { key: ui.generation, style },
        h('header', {}, h('h2', {}, 'Review batch')),
        h(
          'div',
          { style: { flex: 1, overflow: 'auto' } },
          h('section', {}, h('h3', {}, 'Payees'), h('dl', {}, terms.flat())),
          h(
            'section',
            {},
            h('h3', {}, 'Options'),
            ui.select(ui.records, 'Speed'),
            h('label', {}, 'Memo', ui.textbox(ui.records)),
          ),
        ),
        h(
          'footer',
          {},
          h('span', {}, ui.status(ui.records[0])),
          h('button', { type: 'button' }, 'Close'),
          ui.button(ui.records, 'Send payments'),
        ),
      ),
    );
  },
};
