import { useProjects } from '../support/home.ts';
import { story } from '../support/project.ts';
import { say } from '../support/replies.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();
const ask = (summary: string, options: string[]) =>
  say({ outcome: 'question', summary, options, recommended: options[0] });

test("approve takes the agent's recommendation, and a number picks an option", async () => {
  const project = newProject({
    backlog: story('S1'),
    settings: { asks: {}, steps: ['plan', 'qa'], notify: [{ command: 'cat >> $NOTES/told' }] },
    moves: {
      'S1 plan 1': ask('Which animal?', ['A zebra', 'A walrus']),
      'S1 implement 1': ask('Which food?', ['Hay', 'Oats']),
      'S1 qa 1': ask('How often?', ['3 times', '5 times']),
    },
  });
  await project.detach();

  const animal = await project.ask();
  const offer = { options: ['A zebra', 'A walrus'], recommended: 'A zebra' };
  expect(animal).toMatchObject(offer);
  const listed = /1\. A zebra \(recommended\)\n *2\. A walrus/;
  expect((await project.tidemill(['status'])).stdout).toMatch(listed);
  const told = JSON.parse(await until('the notification', () => project.note('told')));
  expect(told).toMatchObject({ ...offer, text: expect.stringMatching(listed) });
  expect((await project.tidemill(['approve', animal.id])).stdout).toContain('A zebra');

  const food = await project.ask(({ text }) => text === 'Which food?');
  await project.tidemill(['answer', food.id, '2']);

  const often = await project.ask(({ text }) => text === 'How often?');
  expect((await project.tidemill(['answer', often.id, '2'], 2)).stderr).toContain('Answer "option 2"');
  await project.tidemill(['answer', often.id, 'option', '2']);
  await project.ended();

  expect(project.landed()).toEqual(['S1']);
  expect(project.prompt('S1', 'plan', 1)).toMatch(
    /You are the one to ask[^]*before the morning[^]*`recommended`/,
  );
  expect(project.prompt('S1', 'plan', 2)).toContain('Take the recommended answer: A zebra');
  expect(project.prompt('S1', 'implement', 2)).toContain("The person's answer: Oats");
  const { decisions } = JSON.parse((await project.tidemill(['report', '--json'])).stdout);
  expect(decisions.map(({ text }) => text)).toEqual([
    'Take the recommended answer: A zebra',
    'Oats',
    '5 times',
  ]);
});
