const show = () => (document.querySelector('#noise').textContent = `Time ${Math.round(performance.now())}`);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const noises = {
  clock: () => setInterval(show, 10),
  'frame-clock': function tick() {
    show();
    requestAnimationFrame(tick);
  },
  // As in React, each tick is rendered in a later task, which then sets the next timer.
  'scheduled-clock': () => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      show();
      setTimeout(() => port2.postMessage(null), 50);
    };
    port2.postMessage(null);
  },
  polling: () => setInterval(() => fetch(`/delay?ms=250&at=${Date.now()}`).then(show), 100),
  'polling-loop': async () => {
    for (;;) {
      await (await fetch('/delay?ms=100')).text();
      show();
      await sleep(100);
    }
  },
  'xhr-polling': function poll() {
    const request = new XMLHttpRequest();
    request.onload = poll;
    request.open('GET', '/delay?ms=120');
    request.send();
  },
  'long-poll': () => fetch('/hang'),
  events: () => new EventSource('/events').addEventListener('message', show),
  spinner: () => document.querySelector('#spinner').classList.add('spins'),
  feed: () => setInterval(() => document.body.append(document.createElement('hr')), 50),
};
