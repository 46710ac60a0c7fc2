const answerLate = (port) => (port.onmessage = () => setTimeout(() => port.postMessage('done'), 250));

answerLate(self);
self.onconnect = ({ ports }) => answerLate(ports[0]);
