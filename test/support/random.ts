import { seeded } from './seeded.ts';

export class Random {
  readonly fraction: () => number;

  constructor(seed: number) {
    this.fraction = seeded(seed);
    // The first values of neighbouring seeds are close to each other.
    for (let skipped = 0; skipped < 3; skipped++) this.fraction();
  }

  chance(probability = 0) {
    return this.fraction() < probability;
  }

  /** Both ends are included. */
  between(least: number, most: number) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  oneOf<Item>(items: readonly Item[]) {
    return items[this.between(0, items.length - 1)];
  }

  some<Item>(items: Item[], most: number) {
    const length = items.length > 0 ? this.between(0, most) : 0;
    return [...new Set(Array.from({ length }, () => this.oneOf(items)))];
  }
}
