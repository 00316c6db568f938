/** The items that are left once each of `others` has cancelled one with the same key. */
export function without<T>(items: T[], others: T[], keyOf: (item: T) => unknown = (item) => item): T[] {
  const spare = new Map<unknown, number>();
  for (const key of others.map(keyOf)) spare.set(key, (spare.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const left = spare.get(keyOf(item)) ?? 0;
    spare.set(keyOf(item), left - 1);
    return left <= 0;
  });
}

export function countOf<T>(item: T, items: T[]): number {
  return items.filter((other) => other === item).length;
}

export interface Pairing<T> {
  pairs: Map<T, T>;
  /** The items that found no partner, and the others that none took. */
  unpaired: T[];
  spare: T[];
}

/** Pairs items with others of the same key, by each kind of key in turn. One that has no key sits that turn out. */
export function pairOff<T>(
  items: T[],
  others: T[],
  keys: ((item: T) => unknown[] | undefined)[],
): Pairing<T> {
  const pairs = new Map<T, T>();
  const spare = new Set(others);
  for (const keyOf of keys) {
    const waiting = new Map<string | undefined, T[]>();
    for (const other of [...spare].reverse()) {
      const key = JSON.stringify(keyOf(other));
      if (!waiting.has(key)) waiting.set(key, []);
      waiting.get(key)?.push(other);
    }
    waiting.delete(undefined);
    for (const item of items.filter((each) => !pairs.has(each))) {
      const partner = waiting.get(JSON.stringify(keyOf(item)))?.pop();
      if (partner && spare.delete(partner)) pairs.set(item, partner);
    }
  }
  return { pairs, unpaired: items.filter((item) => !pairs.has(item)), spare: [...spare] };
}
