import { effects } from './effects.js';
import { noises } from './noise.js';

const query = new URLSearchParams(location.search);

function act() {
  for (const name of query.getAll('starts')) noises[name]();
  effects[query.get('effect') ?? 'at-once']();
}

for (const name of query.getAll('noise')) noises[name]();
document.querySelector('button').addEventListener('click', act);

let debounce;
document.querySelector('input').addEventListener('input', () => {
  clearTimeout(debounce);
  debounce = setTimeout(act, 300);
});
