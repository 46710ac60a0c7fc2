onmessage = () => setTimeout(() => postMessage('done'), 250);
