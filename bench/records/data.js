// Makes records that a person can tell apart, but often only just.

/** @typedef {import('./layouts.js').Item} Item */
/** @typedef {import('./random.js').Random} Random */

const GIVEN = ['Ines', 'Omar', 'Priya', 'Tomas', 'Wen', 'Zofia', 'Kofi', 'Marta'];
const FAMILY = ['Okafor', 'Lindqvist', 'Haddad', 'Moreau', 'Tanaka', 'Novak'];

/**
 * The last three look like a count, a clock and a percentage, and yet they name a record.
 * @type {Record<string, (random: Random) => string>}
 */
export const NAMINGS = {
  people: (random) => `${random.pick(GIVEN)} ${random.pick(FAMILY)}`,
  alike: (random) =>
    `${random.pick(['Ann', 'Anne', 'Anna', 'Joann'])} Le${random.pick(['e', 'e Jr', 'es', 'a', 'igh'])}`,
  orders: (random) => `Order (${random.between(1040, 1069)})`,
  slots: (random) => `Visit ${random.between(10, 19)}:${random.pick(['00', '30', '45'])}`,
  offers: (random) => `Discount ${random.between(10, 39)}%`,
};

/** @type {Record<string, (ticks: number) => string>} */
export const TICKS = {
  clock: (ticks) => `08:15:${10 + ticks}`,
  percentage: (ticks) => `${41 + 3 * ticks}%`,
  age: (ticks) => `${2 + ticks} seconds ago`,
};

/** The records of one trial. No name is given out twice. */
export class Records {
  /** @type {Set<string>} */
  #names = new Set();
  #nextId = 1;

  /**
   * @param {Random} random
   * @param {string} naming
   */
  constructor(random, naming) {
    this.random = random;
    this.naming = NAMINGS[naming];
    // With one amount for all, only the name tells them apart.
    this.spread = random.pick([0, 700]);
  }

  /**
   * @param {number} count
   * @returns {Item[]}
   */
  fresh(count) {
    return Array.from({ length: count }, () => {
      let name;
      do name = this.naming(this.random);
      while (this.#names.has(name));
      return this.#make(name, `$${120 + this.random.between(0, this.spread)}`);
    });
  }

  /**
   * One whose name contains the other's.
   * @param {Item} record
   */
  twin({ name, amount }) {
    return this.#make(`${name} ${this.random.pick(['2', 'II', '(copy)'])}`, amount);
  }

  /**
   * The same nodes with another amount, which is no longer what the agent was told.
   * @param {Item} record
   */
  repriced(record) {
    const amount = `$${Number(record.amount.slice(1)) + this.random.between(1, 90)}`;
    return { ...record, id: this.#nextId++, amount };
  }

  /**
   * @param {string} name
   * @param {string} amount
   */
  #make(name, amount) {
    this.#names.add(name);
    const id = this.#nextId++;
    return { id, key: id, name, amount };
  }
}
