import { caseOf, FUZZERS } from './run.ts';

// `npm run fuzz` goes on from here, and also looks for input that is read slowly.
test.each(Object.keys(FUZZERS) as (keyof typeof FUZZERS)[])(
  '%s that are damaged at random crash nothing and lose nothing',
  async (name) => {
    const failed = [];
    for (let seed = 1; seed <= 150; seed++) {
      try {
        await caseOf(name, seed).check();
      } catch (error) {
        failed.push({ seed, error });
      }
    }
    expect(failed).toEqual([]);
  },
);
