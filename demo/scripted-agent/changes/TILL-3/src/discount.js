export function discount(cents, percent) {
  return Math.round((cents * percent) / 100);
}
