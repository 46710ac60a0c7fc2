// Seeded choices. They come from a hash, so that neighbouring seeds have nothing in common.

import { createHash } from 'node:crypto';

export class Random {
  #drawn = 0;

  /** @param {number} seed */
  constructor(seed) {
    this.seed = seed;
  }

  /**
   * @param {number} least
   * @param {number} most Included.
   */
  between(least, most) {
    const hash = createHash('sha256').update(`${this.seed} ${this.#drawn++}`).digest();
    return least + (hash.readUInt32BE() % (most - least + 1));
  }

  /** @param {number} percent */
  chance(percent) {
    return this.between(1, 100) <= percent;
  }

  /**
   * @template const T
   * @param {readonly T[]} choices
   */
  pick(choices) {
    return choices[this.between(0, choices.length - 1)];
  }
}
