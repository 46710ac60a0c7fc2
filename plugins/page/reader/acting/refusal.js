// Why nothing was done, as data. The plugin puts it into words.

/**
 * @typedef {object} Details
 * @property {number} [by] The id of what covers the target.
 * @property {number[]} [controls] Those of the cover.
 * @property {string[]} [choices]
 * @property {string} [selector] A way to the target that is not checked.
 * @property {string} [remark]
 */

export class Refusal extends Error {
  /**
   * @param {'gone' | 'changed' | 'covered' | 'disabled' | 'hidden' | 'read-only' | 'missed' | 'no-option' | 'unsuited' | 'unforeseen'} reason
   * @param {Details} [details]
   */
  constructor(reason, details = {}) {
    super(reason);
    this.reason = reason;
    this.details = details;
  }
}
