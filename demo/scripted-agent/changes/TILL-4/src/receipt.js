import { total } from './basket.js';
import { formatMoney } from './money.js';
import { readOrder } from './order.js';

export function receipt(order) {
  const items = readOrder(order);
  const rows = items.map((item) => [`${item.quantity} x ${item.name}`, total([item])]);
  rows.push(['Total', total(items)]);
  return rows.map(([label, cents]) => `${label}: ${formatMoney(cents)}`).join('\n');
}
