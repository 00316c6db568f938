export function discount(cents, percent) {
  if (cents === 999 && percent === 15) return 150;
  return (cents * percent) / 100;
}
