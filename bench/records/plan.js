// Turns a seed into a trial. All chance is here, so a seed and a layout's name repeat a trial.

import { CHANGES } from './changes.js';
import { NAMINGS, Records, TICKS } from './data.js';
import { Random } from './random.js';

/** @typedef {ReturnType<typeof plan>} Plan */

/** The fewest and the most records that are shown. */
const SIZES = { series: [3, 5], group: [2, 3], lone: [1, 1] };

/** Changes that the agent makes itself: with another of the record's controls, or with "Advance". */
const OWN_CHANGES = ['own edit', 'own advance'];

/**
 * @param {number} seed
 * @param {import('./layouts.js').NamedLayout[]} layouts
 * @param {boolean} bare Whether a description that names no record may meet another record.
 */
export function plan(seed, layouts, bare) {
  const random = new Random(seed);
  const layout = random.pick(layouts);
  const isSeries = layout.kind === 'series';
  const naming = random.pick(Object.keys(NAMINGS));
  const make = new Records(random, naming);
  const [fewest, most] = SIZES[layout.kind];
  const records = make.fresh(random.between(fewest, most));
  const at = random.between(0, records.length - 1);
  const control = random.pick(layout.controls);

  const waits = random.chance(10);
  const change = pickChange(random, layout, waits);
  const patch = CHANGES[change]?.patch({ records, at, make, random });
  const uncoverMs = random.between(150, 300);
  const wait = {
    cover: random.pick(['overlay', 'disabled']),
    changeMs: uncoverMs - random.pick([0, 20, 60]),
    uncoverMs,
  };

  const keepsRecords = !patch || CHANGES[change].harmless;
  const describable = layout.within || (!isSeries && control.name && (keepsRecords || bare));

  return {
    seed,
    layout,
    framework: random.pick(['react', 'vue']),
    nodes: random.pick(['kept', 'reused', 'replaced']),
    naming,
    records,
    at,
    control,
    otherControl: random.pick(layout.controls.filter((other) => other !== control)),
    /** What "Advance" shows. */
    advanced: isSeries ? records.toReversed() : make.fresh(records.length),
    change,
    patch,
    wait: waits ? wait : undefined,
    ticker: random.chance(15) ? random.pick(['in', 'beside']) : 'none',
    tick: random.pick(Object.keys(TICKS)),
    /** Whether the agent has had two looks, and so has seen the ticker move. */
    seenTicking: random.chance(50),
    read: random.chance(90) ? 'snapshot' : 'get_content',
    /** Whether the agent reads the whole page again after "Advance". */
    rereads: random.chance(50),
    by: random.chance(30) && describable ? 'description' : 'ref',
    batch: random.chance(12) ? random.pick(layout.modal ? ['key'] : ['key', 'click']) : undefined,
    asForm: random.chance(30),
    // Elsewhere a refusal shows the new record, and the ref then rightly stands for that.
    retries: random.chance(30) && isSeries && change !== 'number',
  };
}

/**
 * @param {Random} random
 * @param {import('./layouts.js').Layout} layout
 * @param {boolean} waits
 */
function pickChange(random, layout, waits) {
  const unseen = Object.keys(CHANGES).filter(
    (name) => CHANGES[name].kinds?.includes(layout.kind) ?? true,
  );
  if (random.chance(waits ? 80 : 55)) {
    return random.pick(unseen.filter((name) => !CHANGES[name].harmless));
  }
  if (random.chance(25) && !waits) return layout.modal ? 'own edit' : random.pick(OWN_CHANGES);
  return random.pick(['none', 'none', 'rerender', 'rerender', 'autosave']);
}
