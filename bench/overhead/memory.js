// The host's resident memory while it does the five tasks.

import { peakResidentMb, residentMb } from '../lib/memory.js';
import { number } from '../lib/report.js';
import { attempt } from '../tasks/attempt.js';
import { proxy } from '../tasks/playwright.js';
import { TASKS } from '../tasks/workload.js';
import { usedHome } from './start.js';

/** @param {import('../lib/report.js').Report} report */
export async function memory(report) {
  const driver = await proxy({ home: await usedHome() });
  const rows = [['Listing its tools', number(residentMb(driver.pid), 1)]];
  for (const [name, start] of Object.entries(TASKS)) {
    const { failure } = await attempt(await start(), driver);
    if (failure) throw new Error(`the ${name} task failed: ${failure}`);
    rows.push([`The ${name} task`, number(residentMb(driver.pid), 1)]);
  }
  const peak = peakResidentMb(driver.pid);
  await driver.close();

  report.atMost('Host memory over the five tasks, peak', peak, 80, { unit: 'MB', digits: 1 });
  report.table(['Host memory after', 'Resident MB'], rows);
}
