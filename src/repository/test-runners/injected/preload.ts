// Every Node process of a check loads this first, through NODE_OPTIONS.
import { existsSync, realpathSync } from 'node:fs';
import { watchJest } from './jest.ts';
import { watchNodeTest } from './node-test.ts';
import { addVitestReporter } from './vitest.ts';

const VITEST = /\/node_modules\/vitest\/(vitest\.mjs|dist\/cli\.js)$/;
const MAY_RUN_JEST =
  /\/node_modules\/(jest|jest-cli|[\w-]+-scripts|react-app-rewired|@craco\/craco|@vue\/cli-service)\//;

const { env, argv } = process;
if (env.TIDEMILL_TESTS && env.TIDEMILL_TEST_TOOLS) {
  // The shim took itself off PATH, and a script that npm starts needs it again.
  const shim = `${env.TIDEMILL_TEST_TOOLS}/shims/node`;
  if (env.PATH && !env.PATH.includes(shim)) env.PATH = `${shim}:${env.PATH}`;

  const [, given = ''] = argv;
  const script = existsSync(given) ? realpathSync(given) : given;
  if (VITEST.test(script)) addVitestReporter(`${env.TIDEMILL_TEST_TOOLS}/vitest-reporter.mjs`);
  else if (MAY_RUN_JEST.test(script)) watchJest();
  else watchNodeTest(script);
}
