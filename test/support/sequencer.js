import Sequencer from '@jest/test-sequencer';

/** The end-to-end files that are quick enough for every run. */
const QUICK = /\/e2e\/(main-job|repair|asks|merging|honesty|providers|boundaries|outputs|plain-output)\.test/;
const SLOW =
  /\/(e2e|long|large|screens|runners|releases)\/|\/(cheats|suite-runs|proof|gitea|agents\/sandbox)\.test/;

const isSlow = ({ path }) => SLOW.test(path.slice(path.lastIndexOf('/test/')));

/** Leaves the slow files out of a bare `npm test`, and otherwise starts them first, so that none runs on alone. */
export default class SlowFirstOrNever extends Sequencer {
  #wantsAll;

  constructor(options) {
    super(options);
    const { testPathPatterns, testNamePattern } = options.globalConfig;
    this.#wantsAll = testPathPatterns.isSet() || Boolean(testNamePattern) || process.argv.includes('--all');
  }

  async sort(tests) {
    const chosen = tests.filter((test) => this.#wantsAll || !isSlow(test) || QUICK.test(test.path));
    const left = tests.length - chosen.length;
    if (left > 0) console.error(`Leaving out ${left} slow test files. \`npm test -- --all\` runs them too.`);
    return (await super.sort(chosen)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}
