import { TestEnvironment } from 'jest-environment-node';
import path from 'node:path';

/** Jest cannot skip a test that has begun. This does so for one that `need` has ended, and says why. */
export default class SkipsForMissingPrograms extends TestEnvironment {
  #file;
  #skipped = new Map();

  constructor(config, context) {
    super(config, context);
    this.#file = path.relative('.', context.testPath);
  }

  handleTestEvent({ name, test }) {
    if (name === 'test_done') this.#skipIfLacking(test);
    if (name !== 'run_finish') return;
    for (const [reason, count] of this.#skipped)
      process.stderr.write(`Skipped ${count} in ${this.#file}, since ${reason}.\n`);
  }

  #skipIfLacking(test) {
    const [first] = test.errors.flat();
    if (first?.name !== 'MissingProgram') return;
    Object.assign(test, { status: 'skip', errors: [] });
    this.#skipped.set(first.message, (this.#skipped.get(first.message) ?? 0) + 1);
  }
}
