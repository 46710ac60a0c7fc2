import { useState } from 'preact/hooks';

import { useAction } from './action.js';
import { ofSession } from './api.js';
import { count, short } from './format.js';
import { Modal } from './parts.jsx';

/** @param {{session: string, rows: import('./types.js').Row[], onClose: () => void}} props */
export function SaveScenario({ session, rows, onClose }) {
  const [from, to] = [rows[0].id, rows[rows.length - 1].id];
  const [name, setName] = useState(`recording ${short(to)}`);
  const [overwrite, setOverwrite] = useState(false);
  const [report, setReport] = useState('');
  const { run, isBusy, problem } = useAction();
  /** @param {Event} event */
  const save = async (event) => {
    event.preventDefault();
    setReport((await run(ofSession(session, 'scenario'), { name, from, to, overwrite }))?.report ?? '');
  };
  return (
    <Modal title={`Save ${count(rows.length, 'call')} as a scenario`} onClose={onClose}>
      {report ? (
        <div class="form" role="status">
          <pre tabindex={0}>{report}</pre>
          <p>To replay it:</p>
          <pre>pwproxy test run '{name.trim().replaceAll("'", `'\\''`)}'</pre>
        </div>
      ) : (
        <form class="form" onSubmit={save}>
          <p class="quiet">The actions that succeeded become its steps. Looks and failed calls are left out.</p>
          <label>
            Name
            <input
              required
              autofocus
              value={name}
              onFocus={(event) => event.currentTarget.select()}
              onInput={(event) => setName(event.currentTarget.value)}
            />
          </label>
          <label class="check">
            <input type="checkbox" checked={overwrite} onChange={() => setOverwrite(!overwrite)} />
            Overwrite a scenario of that name
          </label>
          {problem && (
            <p class="bad" role="alert">
              {problem}
            </p>
          )}
          <button class="primary" disabled={isBusy}>
            Save
          </button>
        </form>
      )}
    </Modal>
  );
}
