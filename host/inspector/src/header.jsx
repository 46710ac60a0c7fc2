import { classes, time } from './format.js';

/** @import { Link } from './stream.js' */
/** @import { Chain } from './types.js' */

/** @param {Link} link */
function status({ status, since, reason }) {
  if (status === 'lost') return `pwproxy is not answering. This is how things stood at ${time(since)}.`;
  if (status === 'refused') return reason ?? 'This link’s key no longer works. Run pwproxy watch for a new link.';
  return status === 'connected' ? 'Live' : 'Connecting…';
}

/** @param {{link: Link, mayControl?: boolean, chain?: Chain}} props */
export function Header({ link, mayControl, chain }) {
  return (
    <header class="top">
      <h1>
        pwproxy <span class="quiet">inspector</span>
      </h1>
      <p role="status" class={classes('link', link.status)} title={status(link)}>
        {status(link)}
      </p>
      {mayControl === false && (
        <span class="badge" title="The link that pwproxy watch opens can also take over, answer and save.">
          View only
        </span>
      )}
      {chain && (
        <>
          <button popovertarget="chain">Plugins · {chain.plugins.length}</button>
          <section id="chain" popover="auto" aria-label="The chain in force" tabindex={0}>
            <h2>The chain in force, from client to browser</h2>
            {chain.origin && <p class="quiet">From {chain.origin}</p>}
            <dl class="pairs">
              {chain.plugins.map(({ id, description, built_in }) => (
                <div key={id}>
                  <dt>
                    {id} {!built_in && <span class="badge">added</span>}
                  </dt>
                  <dd>{description}</dd>
                </div>
              ))}
            </dl>
          </section>
        </>
      )}
    </header>
  );
}
