import { useState } from 'preact/hooks';

import { inWords, post } from './api.js';

/** Something that the person asks of the server: whether it is under way, and why it last failed. */
export function useAction() {
  const [{ isBusy, problem }, setState] = useState({ isBusy: false, problem: '' });
  /** @type {(path: string, body?: object) => Promise<any>} Gives nothing if it failed. */
  const run = async (path, body) => {
    setState({ isBusy: true, problem: '' });
    try {
      const answer = await post(path, body);
      setState({ isBusy: false, problem: '' });
      return answer ?? {};
    } catch (error) {
      setState({ isBusy: false, problem: inWords(error) });
    }
  };
  return { run, isBusy, problem };
}
