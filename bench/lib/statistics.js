/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/**
 * Interpolates between the two nearest ranks. No values give NaN, which meets no target.
 * @param {number[]} values
 * @param {number} fraction From 0 to 1.
 */
export function quantile(values, fraction) {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = fraction * (sorted.length - 1);
  const below = sorted[Math.floor(rank)] ?? NaN;
  const above = sorted[Math.ceil(rank)] ?? NaN;
  return below + (above - below) * (rank - Math.floor(rank));
}

/** @param {number[]} values */
export function median(values) {
  return quantile(values, 0.5);
}

/**
 * Takes turns among the measurements, and rotates which goes first, so that a change in the
 * machine's load falls on all of them alike.
 * @template {string} Name
 * @template Sample
 * @param {number} rounds
 * @param {Record<Name, (round: number) => Promise<Sample>>} measurements
 * @returns {Promise<Record<Name, Sample[]>>}
 */
export async function interleave(rounds, measurements) {
  const names = /** @type {Name[]} */ (Object.keys(measurements));
  const samples = /** @type {Record<Name, Sample[]>} */ ({});
  for (const name of names) samples[name] = [];
  for (let round = 0; round < rounds; round++) {
    const first = round % names.length;
    for (const name of [...names.slice(first), ...names.slice(0, first)]) {
      samples[name].push(await measurements[name](round));
    }
  }
  return samples;
}
