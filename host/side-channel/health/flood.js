// All sessions of a browser share one thread here, so one that logs without pause must not hold it.
'use strict';

const BURST = 2000;
const PER_SECOND = 100;
/** How often the number of messages that were turned away is told. */
const REPORT_MS = 1000;

/**
 * Admits a burst of messages, and then a steady few. A session with no neighbour gets them all.
 * @param {() => boolean} hasNeighbours
 * @param {(count: number) => void} onTurnedAway
 * @returns {() => boolean}
 */
function floodGate(hasNeighbours, onTurnedAway) {
  let [allowance, refilled, turnedAway] = [BURST, Date.now(), 0];
  const report = () => {
    onTurnedAway(turnedAway);
    turnedAway = 0;
  };
  return () => {
    if (!hasNeighbours()) return true;
    const now = Date.now();
    allowance = Math.min(BURST, allowance + (Math.max(0, now - refilled) * PER_SECOND) / 1000);
    refilled = now;
    if (allowance >= 1) {
      allowance--;
      return true;
    }
    if (turnedAway++ === 0) setTimeout(report, REPORT_MS);
    return false;
  };
}

module.exports = { BURST, PER_SECOND, floodGate };
