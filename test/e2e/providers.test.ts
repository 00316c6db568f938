import fs from 'node:fs';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { signal, workerOf } from '../support/processes.ts';
import { ids, stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

test("promise 6: only a story's own failure spends its attempts", async () => {
  const killOnce = 'if [ -e src/S5.txt ] && mkdir "$NOTES/once"; then kill -KILL $$; fi';
  const project = newProject({
    backlog: stories(5),
    settings: { attempts: 1, steps: [], checks: [{ run: killOnce, retries: 0 }] },
    moves: {
      'S1 implement 1': 'reply unavailable "503"',
      'S2 implement 1': 'exit 127',
      'S3 implement 1': 'kill -KILL $$',
      'S4 implement 1': 'kill -KILL $PPID; sleep 600',
    },
  });
  const { stories: rows } = await project.run();

  expect(rows).toMatchObject(ids(5).map(() => ({ state: 'landed', attempts: 1 })));
  expect(project.calls()).toHaveLength(9);
});

test('a limit is one wait that status shows and a restart keeps, and then one call probes', async () => {
  const project = newProject({
    backlog: stories(3),
    settings: { attempts: 1, steps: [], concurrency: 2 },
    moves: {
      'S[12] implement 1': `raise $story; wait_for reset; reply unavailable "Limit reached" "\\"retryAt\\":\\"$(cat "$NOTES/reset")\\""`,
      '*': 'date +%s >>"$NOTES/starts"; sleep 0.5; as_usual',
    },
  });
  await project.detach();
  await Promise.all(ids(2).map((id) => project.flag(id)));
  const reset = new Date(Math.round(Date.now() / 1000 + 10) * 1000);
  fs.writeFileSync(path.join(project.notes, 'draft'), reset.toISOString());
  fs.renameSync(path.join(project.notes, 'draft'), path.join(project.notes, 'reset'));

  await until('the pause', async () => (await project.status()).pauses.length > 0 || Date.now() > +reset);
  signal(await workerOf(project));
  const { pauses } = await project.status();
  // On a slow machine the wait may be over by now.
  if (Date.now() < +reset)
    expect(pauses).toMatchObject([{ message: 'Limit reached', until: reset.toISOString() }]);
  const { stories: rows } = await project.run();

  expect(rows).toMatchObject(ids(3).map(() => ({ state: 'landed', attempts: 1 })));
  expect(project.calls()).toHaveLength(5);
  expect(parseInt(project.note('starts')) * 1000).toBeGreaterThanOrEqual(+reset);
  expect(
    project
      .timeline()
      .slice(4, 6)
      .map(([sign]) => sign),
  ).toEqual(['+', '-']);
});

test('promise 7: everything is bounded', async () => {
  const project = newProject({
    backlog: stories(3),
    settings: {
      attempts: 3,
      steps: [],
      checks: ['! cat src/S1.txt'],
      limits: { historyEvents: 100, splits: 0 },
    },
    moves: {
      'S1 implement 2': 'build; raise second; wait_for go',
      'S1 implement *': 'build; echo "try $n" >>src/S1.txt',
      'S2 implement *': 'kill -KILL $$',
      'S3 implement *': 'true',
    },
  });
  const run = project.run(1);
  await project.flag('second');
  signal(await workerOf(project));
  project.raise('go');
  const { stories: rows } = await run;

  expect(rows).toMatchObject([
    { state: 'parked', attempts: 3 },
    { state: 'parked', attempts: 1, reason: expect.stringContaining('again and again') },
    { state: 'parked' },
  ]);
  expect(project.calls('S1 implement')).toHaveLength(3);
  expect(project.calls('S2')).toHaveLength(5);
  expect(project.calls('S3 implement').length).toBeLessThanOrEqual(3);
});

test('a fallback takes over while the first agent is at its limit, and the report prices both', async () => {
  const usage = '\'"usage":{"inputTokens":1000000,"outputTokens":100000}\'';
  const project = newProject({
    backlog: stories(2),
    moves: { '*': `reply unavailable "Limit reached" '"retryAt":"2099-01-01T00:00:00Z"'` },
  });
  project.configure({
    attempts: 1,
    concurrency: 1,
    steps: [],
    fallback: project.script({ '*': `build; reply ok Built ${usage}` }, 'fallback'),
    prices: { command: { input: 1, output: 10 } },
  });
  const { stories: rows, usage: used } = await project.run();

  expect(rows).toMatchObject(ids(2).map(() => ({ state: 'landed', attempts: 1 })));
  expect(used).toMatchObject({ calls: 3, costUsd: 4 });
  expect((await project.tidemill(['report'])).stdout).toContain('cannot resume a session');
});
