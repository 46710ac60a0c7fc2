// The same 10,000 orders at every load.

const CUSTOMERS = ['Ada', 'Bruno', 'Chen', 'Dalia', 'Emeka', 'Freya', 'Goran'];
const PORTS = ['North pier', 'South pier', 'East dock', 'West dock', 'Old harbour'];

export const orders = Array.from({ length: 10_000 }, (_, at) => ({
  order: `Order ${at + 1}`,
  customer: CUSTOMERS[at % CUSTOMERS.length],
  port: PORTS[at % PORTS.length],
  amount: ((at + 1) * 7919) % 10_007,
  paid: at % 3 === 0,
}));
