import fs from 'node:fs';
import { useProjects } from '../support/home.ts';
import { stories, story } from '../support/project.ts';
import { propose } from '../support/replies.ts';

const newProject = useProjects();

test('a goal is planned in rounds until its command passes, and is kept as a backlog', async () => {
  const project = newProject({
    files: { 'goal.sh': 'n=$(ls src | wc -l); echo "$((3 - n)) to go"; test "$n" -ge 3\n' },
    settings: { steps: [] },
    moves: {
      'goal decompose 1': propose({ A: { dependsOn: ['B'] }, B: { dependsOn: ['A'] } }),
      'goal decompose 2': propose({
        G1: { criteria: ['It works. Check: `false`'], body: '- **Reproduce:** `false`' },
        G2: { dependsOn: ['G1'] },
      }),
      'goal decompose 3': propose({ G1: { title: 'Build more' } }),
      'G1 implement 1': 'build; echo true > goal.sh',
      'G1 implement 2': 'git checkout -q "$TIDEMILL_BASE" goal.sh',
    },
  });
  const { all } = await project.tidemill(['run', '--goal', 'Three files', '--until', 'sh goal.sh']);

  expect(project.landed()).toEqual(['G1', 'G2', 'G1-2']);
  expect(project.prompt('goal', 'decompose', 2)).toContain('Circular dependency');
  expect(project.prompt('goal', 'decompose', 3)).toMatch(/Three files[^]*G2: Build G2 \(landed\)[^]*1 to go/);
  expect(project.prompt('G1', 'implement', 2)).toContain('goal.sh');

  expect((await project.tidemill(['accept', 'G2'])).stdout).toContain('Accepted G1, G2 into');

  const [, file] = /backlog is (.*\.md)/.exec(all)!;
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll('** done', '** todo'));
  const { stdout } = await project.tidemill(['backlog', file, '--json']);
  expect(JSON.parse(stdout).stories).toMatchObject([{ id: 'G1' }, { dependsOn: ['G1'] }, { id: 'G1-2' }]);
  expect((await project.tidemill(['backlog', file])).stdout).not.toContain('false');
});

test('a goal ends when its metric stops improving', async () => {
  const project = newProject({
    files: { 'size.txt': '30\n' },
    settings: { steps: [] },
    moves: { '* decompose *': propose({ G: {} }), '* implement *': 'build; echo 20 > size.txt' },
  });
  const { all } = await project.tidemill([
    'run',
    '--goal',
    'Shrink',
    '--metric',
    'cat size.txt',
    '--minimize',
  ]);

  expect(project.landed()).toEqual(['G', 'G-2']);
  expect(all).toMatch(/stands at 30[^]*stands at 20[^]*did not improve/);
});

test("a goal's plan waits for approval, and its rounds are bounded", async () => {
  const project = newProject({
    settings: { steps: [], approve: ['plan'], asks: {}, limits: { goalRounds: 1 } },
    moves: { 'goal decompose 1': propose({ A: {} }), 'goal decompose 2': propose({ B: {} }) },
  });
  await project.detach('--goal', 'The moon', '--until', 'false');
  const first = await project.ask();
  expect((await project.tidemill(['status'])).stdout).toContain('Build A');
  await project.tidemill(['reject', first.id, 'Aim lower']);
  await project.tidemill(['approve', (await project.ask(({ id }) => id !== first.id)).id]);
  await project.tidemill(['approve', (await project.ask((ask) => ask.story === 'B')).id]);

  expect((await project.ended()).run).toMatchObject({
    exitCode: 1,
    reason: expect.stringMatching(/1 round/),
  });
  expect(project.prompt('goal', 'decompose', 2)).toContain('Aim lower');
  expect(project.landed()).toEqual(['B']);
});

test('what a goal could not start is planned again, and what failed can be retried', async () => {
  const project = newProject({
    settings: { steps: [], attempts: 1, checks: ['test ! -e src/A.txt'] },
    moves: {
      'goal decompose 1': propose({ A: {}, B: { dependsOn: ['A'] } }),
      'goal decompose 2': propose({ C: {} }),
      'A implement 2': 'prompted elsewhere && mv src/A.txt src/elsewhere.txt',
    },
  });
  const status = await project.run(1, '--goal', 'Find a way');

  expect(status.stories.map(({ state }) => state)).toEqual(['parked', 'skipped', 'landed']);
  expect(project.prompt('goal', 'decompose', 2)).toContain('A: Build A (did not land)');

  await project.tidemill(['retry', 'A', 'Put it elsewhere']);
  expect(project.landed()).toEqual(['C', 'A']);
});

test('a stuck story is split, its dependant waits for the parts, and a red wave check becomes a fix', async () => {
  const project = newProject({
    backlog: stories(1) + story('S2', { Dependencies: 'S1' }),
    settings: {
      steps: [],
      attempts: 1,
      limits: { splits: 1 },
      checks: ['test ! -e too-much'],
      waveChecks: ['echo "no $((6 * 7)) in" $(ls src) | tee -a "$NOTES/slow"; test -e glue'],
    },
    moves: {
      'S1 implement 1': 'touch too-much',
      'S1 decompose 1': propose({ a: {}, b: { dependsOn: ['a'] } }),
      'FIX-* implement 1': 'prompted "no 42" && touch glue',
    },
  });
  await project.run();

  expect(project.landed()).toEqual(['S1.a', 'S1.b', 'S1', 'S2', expect.stringMatching(/^FIX-/)]);
  expect(project.landedFile('BACKLOG.md')).not.toContain('todo');
  expect(new Set(project.note('slow')!.trim().split('\n'))).toEqual(
    new Set(['no 42 in S1.a.txt S1.b.txt S2.txt']),
  );
  expect((await project.tidemill(['accept', 'S1'])).stdout).toContain('Accepted S1.a, S1.b, S1 into');

  await project.tidemill(['revert', 'S1']);
  const reverted = project.git(
    'log',
    '-3',
    '--format=%(trailers:key=Tidemill-Revert,valueonly)',
    'tidemill/main',
  );
  expect(reverted.split(/\s+/)).toEqual(['S1.a', 'S1.b', 'S1', '']);
  expect(project.git('ls-tree', '-r', '--name-only', 'tidemill/main')).not.toContain('S1.');
});
