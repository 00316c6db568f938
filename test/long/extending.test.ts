import { useProjects } from '../support/home.ts';
import { stories, story } from '../support/project.ts';
import { find } from '../support/replies.ts';

const newProject = useProjects();

test("stages write and judge between implementing and QA, and a judge's no is a repair", async () => {
  const project = newProject({
    backlog: stories(1),
    files: { 'docs.md': 'Document {{story.title}}.', 'security.md': 'Look for injections.' },
    moves: { 'S1 docs *': 'echo "docs $n" > GUIDE' },
  });
  const guard = project.script({ 'S1 security 1': find('blocking', 'Quote the name') }, 'guard');
  const stages = {
    docs: { kind: 'write', prompt: 'docs.md' },
    security: { kind: 'judge', prompt: 'security.md', agent: guard },
  };
  project.configure({ steps: ['qa'], stages });
  await project.run();

  const roles = project.calls().map((call) => call.split(' ')[1]);
  expect(roles).toEqual(['implement', 'docs', 'security', 'implement', 'docs', 'security', 'qa']);
  expect(project.prompt('S1', 'docs')).toContain('Document Build S1.');
  expect(project.prompt('S1', 'security')).toMatch(/Look for injections[^]*\+docs 1/);
  expect(project.prompt('S1', 'implement', 2)).toContain('src/S1.txt:1: Quote the name');
  expect(project.landedFile('GUIDE')).toBe('docs 2\n');
});

test('a panel votes, a member that fails is no vote, and a finding stands only if it is confirmed', async () => {
  const project = newProject({ backlog: stories(1) });
  const member = (name: string, qa: string, review = 'as_usual') =>
    project.script(
      {
        'S1 qa *': `if grep -c S1 src/S1.txt | grep -q 1; then ${qa}; else as_usual; fi`,
        '1 review *': `if prompted FIX-; then as_usual; else ${review}; fi`,
      },
      name,
    );
  const broken = project.script({ '*': 'exit 1' }, 'broken');
  const lenient = member('lenient', 'as_usual', find('blocking', 'No guard for zebras'));
  const strict = member('strict', 'reply rejected "Say it twice"', find('blocking', 'no guard for ZEBRAS.'));
  const fussy = member('fussy', 'as_usual', find('blocking', 'Too plain', { file: 'README.md' }));
  const second = project.script({ '*': find('blocking', 'Zebras get through') }, 'second');
  const roles = {
    qa: { panel: [lenient, strict, broken], join: 'majority' },
    review: { panel: [lenient, strict, fussy], confirm: second },
  };
  project.configure({ steps: ['qa', 'review'], roles });
  await project.run();

  expect(project.prompt('S1', 'implement', 2)).toContain('Say it twice');
  const confirming = project.prompt('1', 'review', 4)!;
  expect(confirming.match(/no guard for zebras/gi)).toHaveLength(1);
  expect(confirming).toContain('README.md: Too plain');
  const [, fix, ...others] = project.landed();
  expect(others).toEqual([]);
  expect(project.prompt(fix, 'implement')).toContain('Zebras get through');
  expect((await project.tidemill(['ledger'])).stdout).toMatch(/overruled.*Too plain/);
});

test('hooks hear every event, and those that come before can block, add to the prompt and ask', async () => {
  const log = 'cat >> "$NOTES/events"';
  const once = (flag: string, shell: string) =>
    `test -e "$NOTES/${flag}" || { touch "$NOTES/${flag}"; ${shell}; }`;
  const hooks = {
    'before-agent': [
      log,
      once('held', 'echo "Quota $((6 * 7)) is spent"; exit 1'),
      'echo Use tabs; echo noise >&2',
    ],
    'after-agent': [log, once('failed', 'echo Cannot archive; exit 1')],
    'before-merge': [
      { run: log, timeout: '5m' },
      'test ! -e ignored && test -e NOTICE || { echo "No notice $((2 + 2))"; exit 1; }',
      `echo '{"ask": "Has legal seen it?"}'`,
    ],
    'after-land': log,
    'run-end': log,
  };
  const project = newProject({
    backlog: stories(1),
    files: { '.gitignore': 'ignored\n' },
    settings: { steps: [], asks: {}, attempts: 2, hooks },
    moves: { 'S1 implement 2': 'touch NOTICE ignored' },
  });
  await project.detach();
  const ask = await project.ask();
  expect(ask).toMatchObject({ kind: 'hook', story: 'S1', text: 'Has legal seen it?' });
  await project.tidemill(['approve', ask.id]);
  expect((await project.ended()).stories).toMatchObject([{ state: 'landed', attempts: 2 }]);

  expect(project.prompt('S1', 'implement')).toMatch(/Use tabs[^]*Quota 42 is spent/);
  expect(project.prompt('S1', 'implement')).not.toContain('noise');
  expect(project.prompt('S1', 'implement', 2)).toContain('No notice 4');
  expect((await project.tidemill(['report'])).stdout).toContain('Cannot archive');
  const events = project
    .note('events')!
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const call = ['before-agent', 'after-agent'];
  expect(events.map(({ event }) => event)).toEqual([
    'before-agent',
    ...call,
    'before-merge',
    ...call,
    // The agent is told that its ignored file is left out.
    ...call,
    'before-merge',
    'after-land',
    'run-end',
  ]);
  expect(events.slice(-2)).toMatchObject([
    { story: 'S1', commit: project.git('rev-parse', 'tidemill/main').trim() },
    { exitCode: 0, stories: [{ id: 'S1', state: 'landed' }] },
  ]);
});

test("stories land in their own repositories, and one repository's failure stops no other", async () => {
  const library = newProject({ settings: { steps: ['qa'], commitMessage: 'lib: {title}' } });
  const broken = newProject({ settings: { checks: ['false'] } });
  const project = newProject({
    backlog:
      story('LIB', { Repo: library.root }) +
      story('APP', { Dependencies: 'LIB' }) +
      story('OLD', { Repo: broken.root }) +
      story('LATE', { Dependencies: 'OLD' }),
    settings: { steps: [] },
  });
  const status = await project.run(1);

  const states = Object.fromEntries(status.stories.map(({ id, state }) => [id, state]));
  expect(states).toEqual({ LIB: 'landed', APP: 'landed', OLD: 'blocked', LATE: 'blocked' });
  expect([project.landed(), library.landed(), broken.landed()]).toEqual([['APP'], ['LIB'], []]);
  expect(library.calls()).toEqual(['LIB implement', 'LIB qa']);
  expect(project.prompt('APP', 'implement')).toMatch(/LIB, in another repository[^]*lib: Build LIB/);

  await project.tidemill(['accept']);
  expect(library.git('log', '-1', '--format=%s')).toBe('lib: Build LIB\n');
  await project.run(1);
  expect([...library.calls('implement'), ...project.calls()]).toEqual(['LIB implement', 'APP implement']);
});
