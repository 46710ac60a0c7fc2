// A virtualised grid: a pool of rows placed by transforms, so not in the order they are seen in.

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [
    { role: 'textbox', name: 'Tag' },
    { role: 'button', name: 'Remove' },
  ],
  within: (record) => `row "${record.name}"`,
  render: (h, ui) => {
    const { records, scrolled } = ui;
    const turn = records.length - (scrolled % records.length);
    const pool = [...records.slice(turn), ...records.slice(0, turn)];
    const rows = ui.each((record, key) => {
      const at = records.indexOf(record);
      const style = {
        position: 'absolute',
        display: 'flex',
        transform: `translateY(${at * 32}px)`,
      };
      const cells = [
        record.name,
        record.amount,
        ui.status(record),
        ui.textbox(record, 'Tag'),
        ui.button(record, 'Remove', ['pointerdown', 'mousedown', 'click']),
      ];
      return h(
        'div',
        { key, role: 'row', 'aria-rowindex': scrolled + at + 1, style },
        ...cells.map((cell) => h('div', { role: 'gridcell', style: { width: '200px' } }, cell)),
      );
    }, pool);
    const style = { position: 'relative', height: '200px', overflow: 'hidden' };
    return h('div', { role: 'grid', 'aria-label': 'Entries', 'aria-rowcount': 5000, style }, rows);
  },
};
