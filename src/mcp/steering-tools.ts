import * as z from 'zod';
import { addStory } from '../client/add.ts';
import { settleOpenAsk } from '../client/asks.ts';
import { startPlanning } from '../client/plan.ts';
import { announcement } from '../client/report/run-start.ts';
import {
  addedText,
  amendmentText,
  guideText,
  pauseText,
  resumeText,
  retryText,
  settlementText,
  skipText,
  stopText,
} from '../client/report/signal-results.ts';
import { reviseStory } from '../client/revise.ts';
import { leaveRunning, type RunRequest, type RunStart, startRun } from '../client/run.ts';
import { guideStory, pauseRun, resumeRun, retryStory, skipStory, stopRun } from '../client/steer.ts';
import type { Settlement } from '../domain/run-view.ts';
import { ASK_ID, BACKLOG_FILE, type McpTool, STORY_ID, textArgument, tool } from './tool.ts';

const RETURNS_AT_ONCE = 'It does not wait for the run: `status` shows how that goes.';

export const STEERING_TOOLS: Record<string, McpTool> = {
  add: tool(
    'Writes a story into the backlog, and gives its id. A live run takes it.',
    {
      title: textArgument('One line'),
      body: textArgument('What the story is about').optional(),
      criteria: z.array(textArgument('An acceptance criterion')).optional(),
      after: z.array(STORY_ID).optional().describe('The stories that it depends on'),
    },
    async (story, { dir }) => addedText(await addStory(dir, story)),
  ),

  plan: tool(
    `Has agents plan every story now and raise their questions, and implements nothing. ${RETURNS_AT_ONCE} \`plans\` gives the plans.`,
    { file: BACKLOG_FILE },
    async ({ file }, { dir, say }) => leave(await startPlanning({ dir, file }, { say })),
  ),

  run: tool(
    `Starts a run, in which agents work through the backlog at the person's cost. A live run is joined instead. ${RETURNS_AT_ONCE}`,
    {
      file: BACKLOG_FILE,
      stories: z.array(STORY_ID).default([]).describe('Only these stories'),
      waves: z.array(textArgument("A wave's name")).default([]).describe('Only these waves'),
      maxStories: z.int().min(1).optional().describe('At most this many stories'),
      fixBaseline: z.boolean().default(false).describe('If the checks fail on the base, repair that first'),
    },
    async ({ file, fixBaseline, ...selection }, { dir, say }) => {
      const request: RunRequest = { dir, file, task: { kind: 'backlog', selection, fixBaseline } };
      return leave(await startRun(request, { say }), request);
    },
  ),

  answer: settlingTool(
    'answer',
    "Answers an open ask. Its `choices` in `status` say what that will do. The words count as the person's own.",
    textArgument("The answer, or an option's number"),
  ),

  reject: settlingTool(
    'reject',
    'Says no to an open ask. Its `choices` in `status` say what that will do.',
    textArgument('The reason').optional(),
  ),

  guide: tool(
    'Adds advice to the next agent call of a story in the live run.',
    {
      story: STORY_ID,
      text: textArgument('The advice'),
      now: z.boolean().optional().describe('Interrupt the current call'),
    },
    async (advice, { dir }) => guideText(advice, await guideStory(dir, advice)),
  ),

  revise: tool(
    `Has an agent change a story that has landed, in the live run or in a run of its own. ${RETURNS_AT_ONCE}`,
    { story: STORY_ID, text: textArgument('What is to change') },
    async (revision, { dir, say }) => {
      const start = await reviseStory(dir, revision, { say });
      if (start.kind === 'started' || !start.amended) return leave(start);
      return amendmentText(start.amended, `The live run revises ${revision.story}.`);
    },
  ),

  retry: tool(
    `Gives a story fresh attempts, and reads its text again. With no run live, it starts one. ${RETURNS_AT_ONCE}`,
    { story: STORY_ID, text: textArgument('Advice for the agent').optional() },
    async (advice, { dir, say }) => {
      const result = await retryStory(dir, advice, { say });
      if (result.kind === 'started' || result.kind === 'joined') return leave(result);
      return retryText(advice.story, result);
    },
  ),

  skip: tool(
    'Drops a story of the live run until it is retried, and says what that blocks.',
    { story: STORY_ID, text: textArgument('The reason').optional() },
    async (advice, { dir }) => skipText(advice.story, await skipStory(dir, advice)),
  ),

  pause: tool('Has the live run start no new agent call or merge.', {}, async (_, { dir }) =>
    pauseText(await pauseRun(dir)),
  ),

  resume: tool('Lets a paused run go on.', {}, async (_, { dir }) => resumeText(await resumeRun(dir))),

  stop: tool(
    `Ends the live run once its running steps end. ${RETURNS_AT_ONCE}`,
    { now: z.boolean().default(false).describe('End the steps too, and save their work') },
    async (how, { dir }) => stopText(await stopRun(dir, how), how.now),
  ),
};

export function settlingTool(
  verb: Settlement,
  description: string,
  text: z.ZodType<string | undefined>,
): McpTool {
  return tool(description, { ask: ASK_ID, text }, async (given, { dir }) =>
    settlementText(await settleOpenAsk(dir, { ...given, verb }), verb),
  );
}

async function leave(start: RunStart, request?: RunRequest): Promise<string> {
  await leaveRunning(start.run);
  return [...announcement(start, request), 'The run goes on in the background.'].join('\n');
}
