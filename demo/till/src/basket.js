export function total(items) {
  return items.reduce((sum, { quantity, cents }) => sum + quantity * cents, 0);
}
