/** The items whose keys read the same as JSON, in the order in which each key first comes. */
export function groupsOf<Item>(items: Item[], keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

export function sumOfField<Field extends string>(items: Record<Field, number>[], field: Field): number {
  return items.reduce((total, item) => total + item[field], 0);
}
