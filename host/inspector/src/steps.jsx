// A call's way through the chain.

import { classes, duration, number } from './format.js';

/** @import { Call, Step } from './types.js' */

/** @param {Step} step */
const who = ({ plugin }) => (plugin ? `the plugin ${plugin}` : 'upstream');

/** @param {Step} step */
function whatItDid({ plugin, tool, calls, changed_call, changed_reply, error, failure }) {
  if (failure) return `${failure.skipped ? 'failed and was skipped' : 'failed'}: ${failure.reason}`;
  if (!plugin) return `ran ${tool}`;
  if (calls === 0) return error ? 'answered with an error' : 'answered by itself';
  const did = [
    calls && `made ${calls} calls`,
    !calls && changed_call && 'changed the call',
    error === 'cleared' && 'recovered from the error',
    error === 'arose' && 'answered with an error',
    error === 'passed' && (changed_reply ? 'changed the error' : 'passed the error on'),
    !error && changed_reply && 'changed the reply',
  ];
  return did.filter(Boolean).join(', ');
}

/**
 * The step that made the error which the client got. Errors that a plugin recovered from came before it.
 * @param {Call} call
 */
function source({ is_error, steps, stored }) {
  if (!is_error || stored?.late != null || !['arose', 'passed'].includes(steps[0]?.error ?? '')) return;
  let index = 0;
  while (steps[index].error === 'passed') {
    const inner = lastInner(steps, index);
    if (inner === index) break;
    index = inner;
  }
  return steps[index];
}

/**
 * Where the last call that a step sent inward begins. Steps are in the order that they began, and each says how many it made.
 * @param {Step[]} steps
 * @param {number} index
 */
function lastInner(steps, index) {
  const made = (/** @type {Step} */ step) => (step.plugin ? (step.calls ?? 1) : 0);
  let [last, next] = [index, index + 1];
  for (let call = 0; call < made(steps[index]) && next < steps.length; call++) {
    last = next;
    for (let open = 1; open > 0 && next < steps.length; next++) open += made(steps[next]) - 1;
  }
  return last;
}

/**
 * What a person should know of a call's way without looking at it.
 * @param {Call} call
 */
export function findings(call) {
  const origin = source(call);
  const failures = call.steps.flatMap((step) =>
    step.failure ? `The plugin ${step.plugin} ${whatItDid(step)}.` : [],
  );
  return [...new Set(failures), ...(origin && !origin.failure ? [`The error arose in ${who(origin)}.`] : [])];
}

/** @param {{call: Call}} props */
export function Steps({ call }) {
  const { steps, stored } = call;
  if (!steps.length) {
    const why = stored?.parent_id
      ? 'Its way is part of the call that made it.'
      : 'pwproxy gave this answer itself, outside the chain.';
    return <p class="quiet">{why}</p>;
  }
  const [origin, longest] = [source(call), steps.reduce((most, step) => Math.max(most, step.micros), 1)];
  return (
    <>
      {stored?.late != null && <p class="finding">The agent was given an error before this way had ended.</p>}
      <table class="steps">
        <thead>
          <tr>
            <th>Plugin</th>
            <th>What it did</th>
            <th class="number">Text out</th>
            <th class="number" colspan={2}>
              Own time
            </th>
          </tr>
        </thead>
        <tbody>
          {steps.map((step, index) => (
            <tr
              key={index}
              class={classes(step.failure || step === origin ? 'failed' : !whatItDid(step) && 'quiet')}
            >
              <th scope="row">{step.plugin ?? 'upstream'}</th>
              <td>
                {whatItDid(step) || 'passed it on'}
                {step.plugin && step.tool !== call.tool && <span class="quiet"> · {step.tool}</span>}{' '}
                {step === origin && <span class="badge bad">the error arose here</span>}
              </td>
              <td class="number">{number(step.bytes)} B</td>
              <td class="share">
                <div style={{ width: `${(100 * step.micros) / longest}%` }} />
              </td>
              <td class="number">{duration(step.micros)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
