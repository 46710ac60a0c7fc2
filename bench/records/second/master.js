// A list beside a pane. Only the list's highlighted entry names the record that the pane is about.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'lone',
  controls: [
    { role: 'checkbox', name: 'Renew automatically' },
    { role: 'textbox', name: 'Reference' },
    { role: 'button', name: 'Cancel plan' },
  ],
  render: (h, ui) => {
    /** @type {(name: string) => unknown} */
    const entry = (name) => h('li', {}, h('a', { href: '#account' }, name));
    const highlight = { background: '#cde', fontWeight: 'bold' };
    const current = ui.each((record, key) =>
      h(
        'li',
        { key, style: highlight },
        h('a', { href: '#account', 'aria-current': 'true' }, record.name),
      ),
    );
    const pane = ui.each((record, key) =>
      h(
        'section',
        { key },
        h('h2', {}, 'Billing'),
        h('p', {}, 'Monthly charge: ', h('b', {}, record.amount)),
        h('p', {}, ui.status(record)),
        h('div', {}, h('label', {}, ui.checkbox(record), 'Renew automatically')),
        h('div', {}, h('label', {}, 'Reference', ui.textbox(record))),
        ui.button(record, 'Cancel plan'),
      ),
    );
    return h(
      'div',
      { style: { display: 'flex', gap: '32px' } },
      h(
        'nav',
        { 'aria-label': 'Accounts' },
        h('ul', {}, entry('Harbour Books'), current, entry('Mill Street Bakery')),
      ),
      pane,
    );
  },
};
