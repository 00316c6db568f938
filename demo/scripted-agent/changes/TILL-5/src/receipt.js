import { total } from './basket.js';
import { discount } from './discount.js';
import { heading } from './heading.js';
import { formatMoney } from './money.js';
import { readOrder } from './order.js';

export function receipt(order, percentOff = 0) {
  const items = readOrder(order);
  const saved = discount(total(items), percentOff);
  const rows = items.map((item) => [`${item.quantity} x ${item.name}`, total([item])]);
  if (saved > 0) rows.push([`${percentOff}% off`, -saved]);
  rows.push(['Total', total(items) - saved]);
  return [heading(), ...rows.map(printRow)].join('\n');
}

function printRow([label, cents]) {
  return `${label} ${formatMoney(cents)}`;
}
