// An interceptor that refuses a call which has just failed several times in a row.

import { count } from 'pwproxy:plugin/log@1.1.0';
import { run } from 'pwproxy:plugin/next@1.1.0';
import { Reply } from 'pwproxy:plugin/types@1.1.0';

/** @import { Call } from 'pwproxy:plugin/types@1.1.0' */

const config = { max_failures: 3, pause_seconds: 30 };

/** The latest call and its failures. A new instance forgets them, which does no harm. */
let streak = { call: '', failures: 0, lastAt: 0 };

/** @param {Call} call */
function answer(call) {
  const written = `${call.tool()} ${call.arguments()}`;
  if (written !== streak.call) streak = { call: written, failures: 0, lastAt: 0 };

  const isPaused = Date.now() - streak.lastAt < config.pause_seconds * 1000;
  if (streak.failures >= config.max_failures && isPaused) {
    count('refused', 1);
    const refusal = new Reply();
    refusal.setText(`This call has failed ${streak.failures} times in a row, so it was not run. Try another way.`);
    refusal.setError(true);
    return refusal;
  }

  const reply = run(call);
  streak = { call: written, failures: reply.isError() ? streak.failures + 1 : 0, lastAt: Date.now() };
  return reply;
}

export const interceptor = {
  /** @param {string} given */
  init(given) {
    Object.assign(config, JSON.parse(given));
  },

  /** @param {Call} call */
  handle(call) {
    try {
      return answer(call);
    } finally {
      // Handles are the host's, and the garbage collector is in no hurry to give them back.
      call[Symbol.dispose]();
    }
  },

  /** @param {string} tools */
  tools: (tools) => tools,

  onEvent() {},
};
