import * as z from 'zod';
import { acceptStories } from '../client/accept.ts';
import { acceptEventText, acceptResultText } from '../client/report/accept.ts';
import { Refusal } from '../domain/refusal.ts';
import { settlingTool } from './steering-tools.ts';
import { type McpTool, STORY_ID, textArgument, tool } from './tool.ts';

export const APPROVING_TOOLS: Record<string, McpTool> = {
  approve: settlingTool(
    'approve',
    'Says yes to an open ask. Its `choices` in `status` say what that will do, and `evidence` shows what it is about.',
    textArgument('A remark').optional(),
  ),

  accept: tool(
    "Brings landed stories into the person's branch, or publishes them. It runs the checks first if need be.",
    {
      stories: z.array(STORY_ID).default([]).describe('Only these stories, and not all that have landed'),
      push: z.boolean().optional().describe('Push them to a branch of their own instead'),
      pr: z.boolean().optional().describe('Push them and open a pull request instead'),
    },
    async ({ stories, push, pr }, { dir, say, signal }) => {
      const result = await acceptStories(
        dir,
        { stories, to: pr ? 'pull-request' : push ? 'remote' : 'checkout' },
        { on: (event) => say(acceptEventText(event)), interruptible: (work) => work(signal) },
      );
      const text = acceptResultText(result);
      if (result.kind === 'failed' || result.kind === 'stopped') throw new Refusal({ cause: text });
      return text;
    },
  ),
};
