// A chat with one sender, where a record is named in mid-sentence and its actions come before it.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [
    { role: 'button', name: 'Pay' },
    { role: 'button', name: 'Dismiss' },
    { role: 'textbox', name: 'Reply in thread' },
  ],
  render: (h, ui) => {
    const bubble = { position: 'relative', margin: '8px 0', padding: '8px', background: '#eef' };
    const messages = ui.each((record, key) =>
      h(
        'div',
        { key, style: bubble },
        h(
          'div',
          {
            role: 'group',
            'aria-label': 'Message actions',
            style: { position: 'absolute', right: '8px' },
          },
          ui.button(record, 'Pay'),
          ui.button(record, 'Dismiss', ['mousedown']),
        ),
        h('div', {}, h('strong', {}, 'Billing bot'), ' ', h('small', {}, ui.status(record))),
        h(
          'div',
          {},
          'Good morning! A new request came in overnight and needs your approval before Friday. ' +
            `It is for ${record.name} and comes to ${record.amount}.`,
        ),
        h('div', {}, ui.textbox(record, 'Reply in thread')),
      ),
    );
    return h(
      'div',
      { style: { width: '900px' } },
      h('div', { role: 'log', 'aria-label': 'Payments' }, h('div', {}, 'Today'), messages),
      h('textarea', { 'aria-label': 'Message the channel' }),
    );
  },
};
