import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { createActivities } from '../../src/activities/index.ts';
import { withMachineActivities } from '../../src/activities/machines/index.ts';
import { SIGNALS } from '../../src/domain/user-signals.ts';
import { packageFile } from '../../src/system/package-files.ts';
import { savedHistories, turnsIn } from '../support/histories.ts';

const histories = savedHistories();
beforeAll(() => void Runtime.install({ logger: new DefaultLogger('ERROR') }));

async function failuresIn(saved) {
  const workflowBundle = { codePath: packageFile('dist', 'workflows.cjs') };
  const failures = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, saved)) {
    if (error) failures.push(`${workflowId}: ${error.message}`);
  }
  return failures;
}

test("every saved history replays on today's workflows", async () => {
  expect(await failuresIn(histories)).toEqual([]);
});

test('a history with another step in it does not', async () => {
  const text = histories.map((saved) => JSON.stringify(saved)).find((json) => json.includes('"proveStory"'));
  const altered = JSON.parse(text.replace('"proveStory"', '"catchUp"'));
  expect(await failuresIn([altered])).toEqual([expect.stringMatching(/nondeterminism/i)]);
});

test('the histories have every activity, every signal and every way to end', () => {
  const words = new Set(
    histories.flatMap(({ history }) => turnsIn(history)).flatMap((turn) => turn.split(' ')),
  );
  const endings = ['COMPLETED', 'CANCELED', 'TERMINATED', 'CONTINUED_AS_NEW'];
  const wanted = [
    ...Object.keys(withMachineActivities(createActivities(undefined), undefined, undefined)),
    ...Object.keys(SIGNALS),
    ...endings.map((ending) => `EVENT_TYPE_WORKFLOW_EXECUTION_${ending}`),
  ];
  expect(wanted.filter((word) => !words.has(word))).toEqual([]);
});
