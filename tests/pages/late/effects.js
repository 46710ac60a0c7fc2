const result = document.querySelector('#result');
const box = document.querySelector('#box');

const arrive = () => (result.textContent = 'Effect arrived');
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const load = async (ms, options) => (await fetch(`/delay?ms=${ms}`, options)).text();

export const effects = {
  'at-once': arrive,
  timer: () => setTimeout(arrive, 300),
  'long-debounce': () => setTimeout(arrive, 800),
  'chained-timers': async () => {
    await sleep(250);
    await sleep(250);
    await sleep(250);
    arrive();
  },
  countdown: () => {
    let left = 8;
    const timer = setInterval(() => {
      result.textContent = `${--left} left`;
      if (left > 0) return;
      clearInterval(timer);
      arrive();
    }, 40);
  },
  frames: () => {
    const end = performance.now() + 300;
    const step = () => (performance.now() < end ? requestAnimationFrame(step) : arrive());
    step();
  },
  idle: () => requestIdleCallback(() => setTimeout(arrive, 100)),
  fetch: () => load(300).then(arrive),
  'slow-fetch': () => load(1500).then(arrive),
  'delayed-fetch': () => setTimeout(() => load(200).then(arrive), 300),
  'fetch-then-timer': () => load(200).then(() => setTimeout(arrive, 400)),
  'fetch-and-long-timer': () => {
    result.textContent = 'Saving';
    load(0);
    setTimeout(arrive, 850);
  },
  'chained-fetches': async () => {
    for (const ms of [150, 151, 152]) await load(ms);
    arrive();
  },
  'unread-fetch': () => fetch('/delay?ms=100', { method: 'POST', cache: 'no-store' }).then(arrive),
  xhr: () => {
    const request = new XMLHttpRequest();
    request.onload = () => setTimeout(arrive, 100);
    request.open('GET', '/delay?ms=200');
    request.send();
  },
  image: () => Object.assign(new Image(), { onerror: arrive, src: '/delay?ms=300' }),
  transition: () => {
    box.addEventListener('transitionend', arrive);
    box.classList.add('wide');
  },
  fade: () => {
    document.addEventListener('transitionend', ({ target }) => target === box && arrive());
    box.classList.add('faded');
  },
  drawer: () => document.querySelector('#drawer').classList.add('open'),
  animation: () => {
    box.addEventListener('animationend', arrive);
    box.classList.add('spins');
  },
  route: () => {
    history.pushState(null, '', '#details');
    result.textContent = 'Loading';
    setTimeout(() => load(100).then(arrive), 100);
  },
  hash: () => {
    addEventListener('hashchange', () => setTimeout(arrive, 100));
    location.hash = 'details';
  },
  back: () => {
    history.pushState(null, '', '#details');
    addEventListener('popstate', arrive);
    history.back();
  },
  navigation: () => setTimeout(() => location.assign('arrived.html'), 200),
  iframe: () =>
    document.body.append(Object.assign(document.createElement('iframe'), { src: 'arrived.html' })),
  shadow: () => {
    const root = box.attachShadow({ mode: 'open' });
    setTimeout(
      () => root.append(Object.assign(document.createElement('p'), { textContent: 'Effect arrived' })),
      200,
    );
  },
  worker: () => {
    const worker = new Worker('worker.js');
    worker.onmessage = arrive;
    worker.postMessage('start');
  },
  database: () => {
    const request = indexedDB.open('late');
    request.onupgradeneeded = () => request.result.createObjectStore('notes');
    request.onsuccess = () => {
      const transaction = request.result.transaction('notes', 'readwrite');
      transaction.objectStore('notes').put('text', 1);
      transaction.oncomplete = arrive;
    };
  },
  'first-event': () => new EventSource('/events').addEventListener('message', arrive),
  'sliced-work': () => {
    const end = performance.now() + 250;
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => (performance.now() < end ? port2.postMessage(null) : arrive());
    port2.postMessage(null);
  },
  'smooth-scroll': () => {
    document.body.style.height = '3000px';
    addEventListener('scrollend', arrive);
    scrollTo({ top: 500, behavior: 'smooth' });
  },
  'shared-worker': () => {
    const { port } = new SharedWorker('worker.js');
    port.onmessage = arrive;
    port.postMessage('start');
  },
  never: () => fetch('/hang').then(arrive),
};
