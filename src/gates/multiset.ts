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
