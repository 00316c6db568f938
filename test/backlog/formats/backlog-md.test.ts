import { findBacklog } from '../../../src/backlog/find.ts';
import { loadChosenBacklog } from '../../../src/backlog/index.ts';
import { edges, project, states } from '../project.ts';

const task = (id, title, fields, body = '') => ({
  [`backlog/tasks/task-${id} - ${title}.md`]: `---\nid: TASK-${id}\ntitle: ${title}\nassignee: @ana\n${fields}\n---\n${body}`,
});
const MOOR = `
## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Bow first.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 It is tied
- [ ] #2 It floats. Check: \`make float\`
<!-- AC:END -->
`;
const folder = { file: 'backlog/tasks' };
const board = () =>
  project({
    ...task(2, 'Moor', 'status: To Do\npriority: high\ndependencies:\n  - task-01\n  - task-9', MOOR),
    ...task(1, 'Rig', "status: 'Done'"),
    ...task('2.1', 'Fender', 'status: To Do\nparent_task_id: task-2'),
    ...task(10, 'Sail', 'status: In Progress'),
    'backlog/completed/task-9 - Launch.md': '---\nid: task-9\nstatus: Done\n---\n',
    'backlog/tasks/readme.md': '# Tasks\n',
  });

test('reads the folder as one backlog, with a story for each file', async () => {
  const read = await board().load(folder);
  expect(read).toMatchObject({ format: 'backlog-md', path: 'backlog/tasks', warnings: [] });
  expect(states(read)).toEqual({
    'TASK-1': 'done',
    'TASK-2': 'open',
    'TASK-2.1': 'open',
    'TASK-10': 'excluded',
  });
  expect(read.stories[1]).toMatchObject({
    dependsOn: ['TASK-1', 'TASK-2.1'],
    priority: 2,
    criteria: [{ text: 'It is tied' }, { text: 'It floats.', check: 'make float' }],
    body: expect.stringMatching(/^## Description\s+Bow first/),
  });
});

test('is found, also by the name of either folder', async () => {
  const { root } = board();
  expect(await findBacklog(root)).toBe('backlog/tasks');
  for (const file of ['backlog', 'backlog/tasks'])
    expect(await loadChosenBacklog(root, { dir: root, file }, {})).toMatchObject({ path: 'backlog/tasks' });
});

test('one task file is one story, which does not wait for finished tasks', async () => {
  expect(edges(await board().load())).toEqual({ 'TASK-2': [] });
});

test.each([
  ['project_name: Boat\n', 'To Do', 'Done'],
  ['statuses: ["Offen", "In Arbeit", "Erledigt"]\n', 'Offen', 'Erledigt'],
  ["statuses:\n  - Icebox\n  - Ready\n  - Shipped\n  - Won't do\n", 'Ready', 'Shipped'],
])('a tick changes only the status, in the words of %j', async (config, open, done) => {
  const files = project({ ...task(2, 'Moor', `status: ${open}`, MOOR), 'backlog/config.yml': config });
  const [text, before] = [files.text(), await files.load(folder)];
  expect(await files.mark('TASK-2', true, before)).toEqual(before.statusFiles);
  expect(files.text()).toBe(text.replace(open, done));
  expect((await files.load(folder)).stories).toEqual([{ ...before.stories[0], status: { state: 'done' } }]);
  await files.mark('TASK-2', false, before);
  expect(files.text()).toBe(text);
});

test('a broken file, an unknown status and a repeated number keep only their own tasks from running', async () => {
  const read = await project({
    ...task(1, 'Rig', 'status: To Do\nlabels: [a'),
    ...task(2, 'Moor', 'status: Afloat'),
    ...task(3, 'Sail', 'status: To Do'),
    ...task(3, 'Row', 'status: To Do'),
    ...task(4, 'Anchor', 'status: To Do'),
  }).load(folder);
  expect(read.stories.filter(({ status }) => status.state === 'open')).toMatchObject([{ title: 'Anchor' }]);
  expect(read.warnings).toContainEqual({
    line: 5,
    message: expect.stringMatching(/^In task-2 - Moor.md: .*Afloat/),
  });
});
