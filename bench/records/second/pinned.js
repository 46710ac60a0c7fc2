// A virtualised list with a pinned column, so names and controls are in separate containers.

const LINE_PX = 36;

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [
    { role: 'combobox', name: 'Risk' },
    { role: 'button', name: 'Suspend' },
  ],
  render: (h, ui) => {
    /** @type {(width: string, cells: (record: import('../layouts.js').Item) => unknown[]) => unknown} */
    const pane = (width, cells) => {
      const lines = ui.each((record, key) => {
        const at = ui.records.indexOf(record);
        const style = {
          position: 'absolute',
          top: `${at * LINE_PX}px`,
          width,
          height: `${LINE_PX - 1}px`,
          display: 'flex',
          alignItems: 'center',
          borderBottom: '1px solid #ccc',
        };
        return h(
          'div',
          { key, 'data-index': ui.scrolled + at, style },
          ...cells(record).map((cell) => h('div', { style: { flex: 1 } }, cell)),
        );
      });
      return h('div', { style: { position: 'relative', width } }, lines);
    };
    return h(
      'div',
      { style: { display: 'flex', height: `${6 * LINE_PX}px`, overflow: 'hidden' } },
      pane('220px', (record) => [record.name]),
      pane('720px', (record) => [
        record.amount,
        ui.status(record),
        ui.select(record, 'Risk'),
        ui.button(record, 'Suspend'),
      ]),
    );
  },
};
