// What can happen to a page between the agent's look and its action.

/** @typedef {import('./layouts.js').Item} Item */

/**
 * @typedef {object} Before
 * @property {Item[]} records
 * @property {number} at Where the agent's record is.
 * @property {import('./data.js').Records} make
 * @property {import('./random.js').Random} random
 */

/**
 * @typedef {object} Change
 * @property {import('./layouts.js').Layout['kind'][]} [kinds] The default is all.
 * @property {boolean} [harmless] It leaves all that a person sees in the page as it was.
 * @property {(before: Before) => {records?: Item[], scrolled?: number, url?: string}} patch
 */

/** @type {Record<string, Change>} */
export const CHANGES = {
  rerender: { harmless: true, patch: () => ({}) },
  autosave: { harmless: true, patch: ({ random }) => ({ url: `/?draft=${random.seed}` }) },
  reorder: {
    kinds: ['series'],
    patch: ({ records, at, random }) => {
      if (random.chance(40)) return { records: records.toReversed() };
      const other = (at + random.between(1, records.length - 1)) % records.length;
      return { records: records.with(at, records[other]).with(other, records[at]) };
    },
  },
  insert: {
    kinds: ['series', 'group'],
    patch: ({ records, make, random }) => ({
      records: records.toSpliced(random.between(0, records.length), 0, ...make.fresh(1)),
    }),
  },
  remove: {
    kinds: ['series', 'group'],
    patch: ({ records, at, random }) => ({
      records: records.toSpliced(random.pick([at, random.between(0, records.length - 1)]), 1),
    }),
  },
  next: {
    patch: ({ records, make, random }) => {
      const scrolled = random.between(1, records.length);
      const url = random.chance(30) ? `/?from=${random.seed}` : undefined;
      return { records: [...records.slice(scrolled), ...make.fresh(scrolled)], scrolled, url };
    },
  },
  twin: {
    patch: ({ records, at, make, random }) => {
      const replaced = records.length === 1 || random.chance(50) ? 1 : 0;
      return { records: records.toSpliced(at, replaced, make.twin(records[at])) };
    },
  },
  number: {
    patch: ({ records, at, make }) => ({ records: records.with(at, make.repriced(records[at])) }),
  },
};
