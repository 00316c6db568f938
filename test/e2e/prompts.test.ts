// What agents are sent: in which order, and how much.
import { useProjects } from '../support/home.ts';
import { story } from '../support/project.ts';

const newProject = useProjects();

function commonStart(one: string, other: string) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return one.slice(0, length);
}

test('prompts start with all that stories have in common, and their bytes are reported', async () => {
  const project = newProject({
    backlog: `Use no semicolons.\n\n${story('A1')}${story('B2', { Dependencies: 'A1' })}`,
    files: { 'style.md': 'Prefer herons, at $& each.\n', 'stage.md': 'Look closely.\n' },
    settings: {
      steps: ['plan', 'plan-review', 'qa'],
      stages: ['write', 'judge'].map((kind) => ({ name: `${kind}-stage`, kind, prompt: 'stage.md' })),
      commitMessage: '{subject}',
      prompts: { implement: { add: 'style.md' } },
    },
  });
  await project.run();

  const roles = project.calls('A1').map((call) => call.split(' ')[1]);
  expect(roles).toHaveLength(6);
  const shared = (role: string) => commonStart(project.prompt('A1', role)!, project.prompt('B2', role)!);
  for (const role of roles) expect(shared(role)).toMatch(/reply with[^]*Use no semicolons/i);
  expect(shared('implement')).toMatch(/`true`[^]*Prefer herons, at \$& each/);
  expect(shared('judge-stage')).toContain('Look closely');

  const bytes = ['A1', 'B2'].map((id) =>
    Buffer.byteLength(roles.map((role) => project.prompt(id, role)).join('')),
  );
  const output = async (...args: string[]) => (await project.tidemill(args)).stdout;
  const { stories } = JSON.parse(await output('report', '--json'));
  expect(stories.map(({ promptBytes }) => promptBytes)).toEqual(bytes);
  expect(await output('report')).toContain(`${bytes[0].toLocaleString('en-US')} bytes of prompt`);
  const { perStory } = JSON.parse(await output('stats', '--json'));
  expect(perStory.promptBytes).toBe(Math.round((bytes[0] + bytes[1]) / 2));
});
