// One call: what was asked, what the agent got, and what lay behind that.

import { inWords, ofSession } from './api.js';
import { asText, classes, count, duration, gist, indented, time, tokens } from './format.js';
import { useJson } from './hooks.js';
import { Elapsed, Picture, TextBox } from './parts.jsx';
import { Decisions } from './policy.jsx';
import { findings, Steps } from './steps.jsx';

/** @import { Call, Row, Running, Stored } from './types.js' */

/**
 * @param {object} props
 * @param {string} props.session
 * @param {string} [props.id]
 * @param {Row} [props.row]
 * @param {Running} [props.running]
 * @param {string} props.tab
 * @param {number} props.decided How many decisions are known of it. An answer may come after its end.
 * @param {number} props.consoleErrors
 * @param {boolean} props.isStale
 * @param {(id: string) => void} props.open
 * @param {() => void} props.showPlugins
 * @param {() => void} props.showConsole
 */
export function CallDetails({
  session,
  id,
  row,
  running,
  tab,
  decided,
  consoleErrors,
  isStale,
  open,
  showPlugins,
  showConsole,
}) {
  const path = id && !running ? ofSession(session, 'calls', id) : undefined;
  /** @type {{data?: Call, error?: unknown}} */
  const { data: call, error } = useJson(path, `${row?.seq} ${row?.micros} ${decided} ${isStale}`);
  if (running) {
    return (
      <article>
        <div class="title">
          <h2>{running.tool}</h2>
          <span class="badge accent">running</span>
          <span class="quiet">
            <Elapsed since={running.since} />
          </span>
        </div>
        {running.arguments != null && (
          <TextBox title="Arguments" kind="arguments" text={indented(asText(running.arguments))} />
        )}
        <p class="quiet">The agent has had no reply yet.</p>
      </article>
    );
  }
  if (error && !call) return <p class="nothing">{inWords(error)}</p>;
  const known = call ?? row;
  if (!known) return <p class="nothing">{id ? 'Loading…' : 'A call’s arguments and reply are shown here.'}</p>;

  const { stored, steps = [], client } = call ?? {};
  const facts = [
    row?.micros && duration(row.micros),
    time(known.at),
    client && `from ${client}`,
    stored && `ref_id ${stored.ref_id}`,
  ];
  const parent = stored?.parent_id;
  return (
    <article key={id} aria-busy={!call}>
      <div class="title">
        <h2>{known.tool}</h2>
        <span class={known.is_error ? 'badge bad' : 'badge good'}>{known.is_error ? 'failed' : 'succeeded'}</span>
        <span class="quiet">{facts.filter(Boolean).join(' · ')}</span>
        {parent && (
          <button class="plain" onClick={() => open(parent)}>
            Go to the call that made it
          </button>
        )}
      </div>
      {call && tab === 'plugins' && <Steps call={call} />}
      {call && tab === 'call' && (
        <>
          {findings(call).map((finding) => (
            <p key={finding} class="finding">
              {finding}{' '}
              {steps.length > 0 && (
                <button class="plain" onClick={showPlugins}>
                  See the plugins
                </button>
              )}
            </p>
          ))}
          {consoleErrors > 0 && (
            <p class="finding">
              The page logged {count(consoleErrors, 'error')}.{' '}
              <button class="plain" onClick={showConsole}>
                See the console
              </button>
            </p>
          )}
          {stored ? (
            <Texts call={call} stored={stored} open={open} />
          ) : (
            <p class="quiet">
              History has no arguments or reply of this call. They were pruned, or no plugin stored them.
            </p>
          )}
          <Decisions decisions={call.decisions} />
        </>
      )}
    </article>
  );
}

/** @param {{call: Call, stored: Stored, open: (id: string) => void}} props */
function Texts({ call, stored: { arguments: given, raw, delivered, late, images, inner }, open }) {
  const about = (/** @type {number | undefined} */ bytes) => (bytes ? `about ${tokens(bytes)} tokens` : undefined);
  const isRawTheSame = delivered?.replace(/^ref_id: .*\n?/, '').trim() === raw;
  return (
    <>
      <TextBox title="Arguments" kind="arguments" text={indented(given)} />
      <div class="replies">
        {delivered != null && (
          <TextBox
            title="What the agent got"
            kind={classes(call.is_error && 'failed')}
            note={about(call.delivered_bytes)}
            text={delivered}
          />
        )}
        {late != null && <TextBox title="What came too late" note="the agent never got this" text={late} />}
        {late == null && !isRawTheSame && (
          <TextBox title="Raw reply and page" note={about(call.raw_bytes)} text={raw} />
        )}
      </div>
      {images.map((image, index) => (
        <Picture key={index} image={image} />
      ))}
      {inner.length > 0 && (
        <section class="box" aria-label="Steps">
          <div class="bar">
            <h3>Steps</h3>
          </div>
          <ol class="inner">
            {inner.map((step) => (
              <li key={step.id}>
                <button class="plain" onClick={() => open(step.id)}>
                  {step.tool}
                </button>
                {step.is_error && <span class="badge bad">failed</span>}{' '}
                <span class="quiet">{gist(step.arguments)}</span>
              </li>
            ))}
          </ol>
        </section>
      )}
    </>
  );
}
