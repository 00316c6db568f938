// Without `--allow-approve`, no tool approves, accepts or raises a budget, under whatever name.
import { useProjects } from '../support/home.ts';
import { useAssistants } from '../support/mcp-client.ts';
import { stories } from '../support/project.ts';

const connect = useAssistants();
const newProject = useProjects();
const FOR_PERSON = /for the person to decide.*--allow-approve/;

test("a hook's ask and a merge wait for approval, and only the flag lists the tools for that", async () => {
  const hook = `test -e "$NOTES/asked" || { touch "$NOTES/asked"; echo '{"ask": "May it start?"}'; }`;
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [], asks: {}, approve: ['merge'], hooks: { 'before-agent': [hook] } },
  });
  const [plain, trusted] = await Promise.all([connect(project), connect(project, '--allow-approve')]);
  const [few, all] = await Promise.all(
    [plain, trusted].map(async ({ tools }) => (await tools()).map(({ name }) => name)),
  );
  expect(all.filter((name) => !few.includes(name))).toEqual(['approve', 'accept']);

  await plain.call('run');
  const { id } = await project.ask(({ kind }) => kind === 'hook');
  expect(await plain.refused('answer', { ask: id, text: 'Yes' })).toMatch(FOR_PERSON);
  await expect(plain.call('approve', { ask: id })).rejects.toThrow(/not found/);
  expect(project.calls()).toEqual([]);
  await trusted.call('answer', { ask: id, text: 'Yes' });

  const first = await project.ask(({ kind }) => kind === 'merge');
  expect(await plain.call('evidence', { ask: first.id })).toContain('+S1');
  expect(await plain.refused('answer', { ask: first.id, text: 'Yes' })).toContain('does not take `answer`');
  await plain.call('stop', { now: true });
  await project.ended();
  await plain.call('run');
  const again = await project.ask(({ kind }) => kind === 'merge');
  expect(project.landed()).toEqual([]);
  await trusted.call('approve', { ask: again.id });
  await project.ended();
  expect(await trusted.call('accept')).toContain('Accepted S1 into main.');
  expect(project.git('show', 'main:src/S1.txt')).toBe('S1\n');
});

test('an ask about the provider, which may be about paying more, is left to the person', async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [], asks: {}, timeouts: { outage: '1s' } },
    moves: { 'S1 implement *': 'reply unavailable Down' },
  });
  const { call, refused } = await connect(project);
  await call('run');
  const { id } = await project.ask(({ kind }) => kind === 'provider');
  expect(await refused('answer', { ask: id, text: 'Go on' })).toMatch(FOR_PERSON);
});

test("a run's budget is raised neither by an answer nor by another run", async () => {
  const settings = { steps: [], asks: {}, concurrency: 1, budget: { calls: 2 } };
  const project = newProject({ backlog: stories(3), settings });
  const { call, refused } = await connect(project);
  await call('run', { stories: ['S1'] });
  await project.ended();
  expect(await call('run')).toContain('Budget: 1 call.');
  const { id } = await project.ask(({ kind }) => kind === 'budget');
  expect(await refused('answer', { ask: id, text: '100' })).toMatch(FOR_PERSON);
  await call('reject', { ask: id });
  await project.ended();

  expect(await refused('run')).toContain('have used 2 calls of the budget of 2 calls');
  expect(await refused('plan')).toMatch(FOR_PERSON);
  expect(await refused('retry', { story: 'S3' })).toMatch(FOR_PERSON);
  expect(await refused('revise', { story: 'S1', text: 'More' })).toMatch(FOR_PERSON);
  expect(project.calls()).toHaveLength(2);
  const trusted = await connect(project, '--allow-approve');
  expect(await trusted.call('run')).toContain('Budget: 2 calls.');
});

test("a story's budget is not renewed by taking the story up again", async () => {
  const project = newProject({
    backlog: stories(2),
    settings: { steps: ['qa'], asks: {}, budget: { story: { calls: 1 } } },
  });
  const { call, refused } = await connect(project);
  const budgetAsk = (id: string) => project.ask(({ kind, story }) => kind === 'budget' && story === id);
  await call('run');
  await budgetAsk('S2');
  await call('reject', { ask: (await budgetAsk('S1')).id });
  await project.reaches('S1', 'parked');
  expect(await refused('run', { stories: ['S1'] })).toContain('a fresh budget to S1,');
  await call('retry', { story: 'S1' });
  await budgetAsk('S1');
  await call('stop', { now: true });
  await project.ended();
  expect(await refused('run')).toContain('a fresh budget to S1, S2');
  expect(await refused('retry', { story: 'S2' })).toMatch(FOR_PERSON);
  expect(project.calls()).toHaveLength(2);
});

test('a wave that waits for approval is not got round by stopping the run', async () => {
  const settings = { steps: [], asks: {}, approve: ['wave'], waveSize: 1 };
  const project = newProject({ backlog: stories(2), settings });
  const { call, refused } = await connect(project);
  await call('run');
  await project.ask(({ kind }) => kind === 'wave');
  await call('stop', { now: true });
  await project.ended();
  expect(await refused('run')).toContain('Wave 1 was not approved');
  expect(await refused('revise', { story: 'S1', text: 'More' })).toMatch(FOR_PERSON);
  expect(project.landed()).toEqual(['S1']);
});
