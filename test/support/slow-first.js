import Sequencer from '@jest/test-sequencer';

const SLOW = /\/(e2e|long|large|screens|releases)\/|cheats|replay|gitea/;

/** With no earlier times to go by, Jest starts the largest files first, and some of the slowest are tiny. */
export default class SlowFirst extends Sequencer {
  async sort(tests) {
    return (await super.sort(tests)).sort((a, b) => SLOW.test(b.path) - SLOW.test(a.path));
  }
}
