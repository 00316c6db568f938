// Every Node process of a check loads this first, through NODE_OPTIONS.
import { realpathSync } from 'node:fs';
import { watchJest } from './jest.ts';
import { watchNodeTest } from './node-test.ts';
import { hideFromChildren } from './record.ts';
import { addVitestReporter } from './vitest.ts';

const VITEST = /\/node_modules\/vitest\/vitest\.mjs$/;
const MAY_RUN_JEST =
  /\/node_modules\/(jest|jest-cli|[\w-]+-scripts|react-app-rewired|@craco\/craco|@vue\/cli-service)\//;
// What their tests start is not the check's own runner.
const OTHER_RUNNER = /\/node_modules\/(mocha|ava|tap|tape|jasmine|uvu)\//;

const { env, argv } = process;
if (env.TIDEMILL_TESTS && env.TIDEMILL_TEST_TOOLS) {
  // The shim took itself off PATH, and a script that npm starts needs it again.
  const shim = `${env.TIDEMILL_TEST_TOOLS}/shims/node`;
  if (env.PATH && !env.PATH.includes(shim)) env.PATH = `${shim}:${env.PATH}`;

  const script = realPathOf(argv[1] ?? '');
  if (VITEST.test(script)) addVitestReporter(script, `${env.TIDEMILL_TEST_TOOLS}/vitest-reporter.mjs`);
  else if (MAY_RUN_JEST.test(script)) watchJest();
  else if (OTHER_RUNNER.test(script)) hideFromChildren();
  else watchNodeTest(script);
}

function realPathOf(given: string): string {
  try {
    return given && realpathSync(given);
  } catch {
    return given;
  }
}
