import * as z from 'zod';
import { AGENT_NAMES } from '../agents/adapter-names.ts';
import { argv, file, listValue, oneOf, sectionValue, text, whole, words } from './values.ts';

const name = oneOf(AGENT_NAMES);
const variable = text('the name of a variable').regex(/^[A-Za-z_]\w*$/, "a variable's name, without a value");

export const agent = z.union([
  name.transform((use) => ({ use })),
  sectionValue({
    use: name.optional().describe('Which adapter drives the agent.'),
    command: argv
      .refine(([program]) => Boolean(program?.trim()), 'a program and its arguments')
      .optional()
      .describe("The program and its first arguments: any program alone, or in place of an adapter's own."),
    model: text("a model's name").optional().describe("The model, by the agent's own name for it."),
    effort: text('a level such as high').optional().describe("Reasoning effort, in the agent's own words."),
    maxTurns: whole(1).optional().describe('The most turns that one call may take.'),
    args: argv.optional().describe("Further arguments for the agent's program."),
    env: words(variable).optional().describe('Further environment variables that the agent may see.'),
  }),
]);

const members = z.array(agent, 'a list of agents').min(1, 'a list of at least one agent');

const judges = z.union([
  agent.transform((one) => ({ panel: [one] })),
  members.transform((panel) => ({ panel })),
  sectionValue({
    panel: z
      .union([members, agent.transform((one) => [one])])
      .describe('The agents that judge, in parallel.'),
    join: z
      .union(
        [oneOf(['all', 'majority'], { unanimous: 'all' }), whole(1)],
        'all, majority or a number of votes',
      )
      .optional()
      .describe('How many must say yes: all (the default), majority or a number.'),
    confirm: agent.optional().describe('An agent that must confirm each blocking finding.'),
  }),
]);

const alone = agent.transform((one) => ({ panel: [one] }));

export const roles = sectionValue({
  plan: alone.optional().describe('Plans a story, read-only.'),
  'plan-review': judges.optional().describe('Judges a plan. May be a panel.'),
  implement: alone.optional().describe('Implements and repairs a story.'),
  qa: judges.optional().describe("Judges a story's criteria. May be a panel."),
  resolve: alone.optional().describe('Resolves a merge conflict.'),
  diagnose: alone.optional().describe('Explains why repairs keep failing, read-only.'),
  review: judges.optional().describe('Reviews what a wave landed. May be a panel.'),
  decompose: alone.optional().describe('Turns a goal, a stuck story or deferred findings into stories.'),
});

const stageName = text('a name').regex(/^[A-Za-z][\w-]{0,39}$/, 'a short name of letters, digits and dashes');

const stageKeys = {
  kind: oneOf(['write', 'judge'], { writing: 'write', writer: 'write', judging: 'judge' }).describe(
    'Whether it changes the code, or says yes or no to it.',
  ),
  prompt: file.describe('The file with its prompt, a Mustache template.'),
  agent: judges.optional().describe('Its agent or agents. A judging stage may have a panel. Default: agent.'),
};

/** A list, or a mapping by name as `roles` is. */
export const stages = z.union([
  listValue(
    sectionValue({
      name: stageName.describe(
        "Its name, which no role or other stage has. It is the agent's TIDEMILL_ROLE.",
      ),
      ...stageKeys,
    }),
  ),
  z
    .record(stageName, sectionValue(stageKeys), 'a stage with a short name of letters, digits and dashes')
    .transform((byName) => Object.entries(byName).map(([name, stage]) => ({ name, ...stage }))),
]);
