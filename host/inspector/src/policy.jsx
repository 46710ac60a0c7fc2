// Questions that wait for a person, beside what policies have blocked or asked.

import { useEffect, useState } from 'preact/hooks';

import { useAction } from './action.js';
import { asText, count, short, time } from './format.js';

/** @import { Place } from './address.js' */
/** @import { Decision, Question } from './types.js' */

/** A question that has just come or moved takes no answer, since the click was meant for another. */
const UNARMED_MS = 600;

/** @param {string} verdict */
export const hasStopped = (verdict) => ['blocked', 'refused', 'no'].includes(verdict);

/** @param {Decision} decision Its subject is only an origin if no page was seen to ask for the connection. */
export const isBrowsersOwn = ({ verdict, subject }) =>
  ['blocked', 'noted'].includes(verdict) && /^\w+:\/\/[^/\s]+\/?$/.test(subject);

/** @param {string} verdict */
const tone = (verdict) => (hasStopped(verdict) ? 'bad' : ['allowed', 'yes'].includes(verdict) ? 'good' : 'warn');

/**
 * @param {object} props
 * @param {string} props.session
 * @param {Question[]} props.questions Those of all sessions.
 * @param {Decision[]} props.decisions
 * @param {boolean} props.mayAnswer
 * @param {(change: Partial<Place>) => void} props.go
 * @param {(id: string) => void} props.open
 */
export function Policy({ session, questions, decisions, mayAnswer, go, open }) {
  if (!questions.length && !decisions.length) return null;
  // A question is listed while it is open, and then its answer is.
  const settled = decisions.filter(({ verdict }) => verdict !== 'asked');
  return (
    <section class="policy" aria-label="Questions and decisions" tabindex={0}>
      <div aria-live="polite">
        {questions.map((question, index) => (
          <Asked
            key={question.id}
            {...{ question, index, mayAnswer }}
            show={question.session_id === session ? undefined : () => go({ session: question.session_id })}
          />
        ))}
      </div>
      {settled.length > 0 && <h2>Decisions</h2>}
      <Decisions decisions={settled} open={open} />
    </section>
  );
}

/**
 * Those that are alike share a line. Chromium's calls home are folded away, or they would bury the rest.
 * @param {{decisions: Decision[], open?: (id: string) => void}} props
 */
export function Decisions({ decisions, open }) {
  const alike = Map.groupBy(decisions, ({ plugin, verdict, subject }) => `${plugin} ${verdict} ${subject}`);
  const { ofPages, ofBrowser } = Object.groupBy(alike.values(), ([first]) =>
    isBrowsersOwn(first) ? 'ofBrowser' : 'ofPages',
  );
  const line = (/** @type {Decision[]} */ same) => (
    <DecisionLine key={same[0].seq} decision={same[0]} times={same.length} open={open} />
  );
  return (
    <div>
      {ofPages?.map(line)}
      {ofBrowser && (
        <details class="folded">
          <summary>{count(ofBrowser.length, 'connection')} that no page asked for</summary>
          {ofBrowser.map(line)}
        </details>
      )}
    </div>
  );
}

/** @param {{question: Question, index: number, mayAnswer: boolean, show?: () => void}} props */
function Asked({ question: { id, session_id, plugin, text, page, element, request }, index, mayAnswer, show }) {
  const { run, isBusy, problem } = useAction();
  const [armedAt, setArmedAt] = useState(-1);
  useEffect(() => {
    const timer = setTimeout(() => setArmedAt(index), UNARMED_MS);
    return () => clearTimeout(timer);
  }, [index]);
  const disabled = isBusy || armedAt !== index;
  const answer = (/** @type {boolean} */ yes) => run(`questions/${encodeURIComponent(id)}`, { yes });
  const facts = Object.entries({ Page: page, Element: element, Request: request }).filter(([, value]) => value);
  return (
    <div class="question" role="group" aria-label={`A question from ${plugin}`}>
      <h2>
        {plugin} asks{' '}
        {show && (
          <button class="plain" onClick={show}>
            in session {short(session_id)}
          </button>
        )}
      </h2>
      <p>{text}</p>
      <dl class="pairs">
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{asText(value)}</dd>
          </div>
        ))}
      </dl>
      {mayAnswer ? (
        <div class="bar">
          <button class="primary" disabled={disabled} onClick={() => answer(true)}>
            Yes
          </button>
          <button disabled={disabled} onClick={() => answer(false)}>
            No
          </button>
        </div>
      ) : (
        <p class="quiet">
          This page cannot answer. The one that <code>pwproxy watch</code> opens can.
        </p>
      )}
      {problem && (
        <p class="bad" role="alert">
          {problem}
        </p>
      )}
    </div>
  );
}

/** @param {{decision: Decision, times: number, open?: (id: string) => void}} props */
function DecisionLine({ decision: { call_id, at, plugin, verdict, subject, reason, answered_by }, times, open }) {
  return (
    <div class="decision">
      <p>
        <span class={`badge ${tone(verdict)}`}>{verdict}</span>{' '}
        <span class="quiet">
          {plugin} · {time(at)} {times > 1 && `· ${times} times`} {answered_by && `· answered by ${answered_by}`}
        </span>{' '}
        {open && call_id && (
          <button class="plain" onClick={() => open(call_id)}>
            See the call
          </button>
        )}
      </p>
      <code title={subject}>{subject}</code>
      <p>{reason}</p>
    </div>
  );
}
