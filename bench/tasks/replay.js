// The edit task as a saved scenario: done once and saved, at no charge, and then replayed
// in a new session.

import { Agent } from './agent.js';
import { phrase } from './reading.js';
import { EDIT_CONFIRMATION } from './workload.js';

const NAME = 'change-email';

/**
 * @param {import('./workload.js').Task} edit
 * @param {import('./agent.js').Driver} driver On a session with no history yet.
 * @returns {import('./workload.js').Task}
 */
export function replayed(edit, driver) {
  return async () => {
    const recorder = new Agent(driver);
    await (await edit()).perform(recorder);
    await recorder.call({ name: 'browser_save_test', args: { name: NAME } });
    await recorder.call({ name: 'create_new_session', args: {} });

    const { check, password } = await edit();
    return {
      check,
      async perform(agent) {
        await agent.call({
          name: 'browser_run_test',
          args: { name: NAME, parameters: { password } },
        });
        const pattern = new RegExp(EDIT_CONFIRMATION);
        return [await agent.need('the message', phrase(pattern), { pattern })];
      },
    };
  };
}
