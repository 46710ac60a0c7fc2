// What pages logged: errors first, under the call that they came with.

import { classes, gist, number, short, time } from './format.js';

/** @import { ConsoleLine, ConsolePage, Row } from './types.js' */
/** @typedef {{call: string, limit: number}} Scope */

const MORE_LINES = 1000;
const MOST_LINES = 10_000;
const KINDS = ['Errors', 'Warnings', 'Other messages'];

/** @param {ConsoleLine} line */
const kindOf = ({ level }) => KINDS[level === 'error' ? 0 : level.startsWith('warn') ? 1 : 2];

/**
 * @param {object} props
 * @param {ConsolePage} [props.log]
 * @param {ConsoleLine[]} props.unstored
 * @param {Map<string, Row>} props.byId
 * @param {string} [props.shown]
 * @param {Scope} props.scope
 * @param {(scope: Scope) => void} props.setScope
 * @param {(id: string) => void} props.open
 */
export function Console({ log, unstored, byId, shown, scope, setScope, open }) {
  const lines = [...(scope.call ? [] : unstored.toReversed()), ...(log?.entries ?? [])];
  const kinds = Map.groupBy(lines, kindOf);
  /** @param {string | undefined} id */
  const heading = (id) => {
    const row = id && byId.get(id);
    if (!row) return id ? `Call ${short(id)}` : 'Since the last call';
    return (
      <>
        <button class="plain" onClick={() => open(row.id)}>
          {row.tool}
        </button>{' '}
        <span class="quiet">{gist(row.arguments)}</span>
      </>
    );
  };
  return (
    <div class="console">
      <label class="check">
        <input
          type="checkbox"
          checked={Boolean(scope.call)}
          disabled={!shown}
          onChange={() => setScope({ ...scope, call: scope.call ? '' : (shown ?? '') })}
        />
        Only the call {short(scope.call || shown || '')}
      </label>
      {!lines.length && <p class="nothing">Nothing was logged.</p>}
      {KINDS.filter((kind) => kinds.has(kind)).map((kind) => (
        <section key={kind} aria-label={kind}>
          <h2>{kind}</h2>
          {[...Map.groupBy(kinds.get(kind) ?? [], (line) => line.call)].map(([call, ofCall]) => (
            <div key={call ?? ''} class="group">
              <h3>{heading(call)}</h3>
              <ul>
                {ofCall.toReversed().map((line, index) => (
                  <Line key={index} line={line} />
                ))}
              </ul>
            </div>
          ))}
        </section>
      ))}
      {log?.has_more && scope.limit < MOST_LINES && (
        <button onClick={() => setScope({ ...scope, limit: scope.limit + MORE_LINES })}>
          Show earlier messages
        </button>
      )}
      {log?.has_more && scope.limit >= MOST_LINES && (
        <p class="quiet">Only {number(MOST_LINES)} lines are shown. Pick a call to see its own.</p>
      )}
    </div>
  );
}

/** @param {{line: ConsoleLine}} props */
function Line({ line: { level, text, location, stack, at, times = 1 } }) {
  return (
    <li class={classes(level === 'error' && 'failed', level.startsWith('warn') && 'warned')}>
      <span class="quiet">{time(at)}</span>
      <div>
        {times > 1 && <span class="badge">{number(times)} times</span>} <span class="said">{text}</span>{' '}
        <span class="quiet">{location}</span>
        {stack && <div class="stack">{stack.replace(text, '').replace(/^\s*\n/, '')}</div>}
      </div>
    </li>
  );
}
