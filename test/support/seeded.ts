/** The minimal standard generator, in (0, 1). */
export function seeded(seed: number) {
  const MODULUS = 2 ** 31 - 1;
  let state = (seed * 7919) % MODULUS || 1;
  return () => (state = (state * 48_271) % MODULUS) / MODULUS;
}
