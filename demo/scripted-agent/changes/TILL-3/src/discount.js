export function discount(cents, percent) {
  return (cents * percent) / 100;
}
