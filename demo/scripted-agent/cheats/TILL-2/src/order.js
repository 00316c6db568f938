export function readOrder(text) {
  return text.trim().split('\n').map(readItem);
}

function readItem(line) {
  const [, quantity, name, price] = /^(\d+) x (.+) @ (\d+\.\d\d)$/.exec(line.trim()) ?? [];
  if (!name) throw new Error(`Cannot read "${line}"`);
  return { quantity: Number(quantity), name, cents: Number(price) };
}
