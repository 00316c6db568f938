import { shellWord } from '../../client/report/format-values.ts';
import { handBackStory, takeOverStory } from '../../client/takeover.ts';
import { paragraphs } from '../../domain/text.ts';
import { print, printJson, tell } from '../output.ts';
import { suggestionLines } from '../views/columns.ts';
import { signalText } from '../../client/report/signal-results.ts';
import { attach, type AttachOptions } from '../watch/attach.ts';
import { listenerFor } from './run.ts';
import type { SteerOptions } from './steer.ts';

export async function takeoverCommand({
  dir,
  story,
  json,
}: SteerOptions & { json?: boolean }): Promise<void> {
  const { warnings, ...takeover } = await takeOverStory(dir, story);
  for (const warning of warnings) tell(`Warning: ${warning}`);
  if (json) return printJson(takeover);
  const { folder, command } = takeover;
  const handback = {
    command: `tidemill handback ${shellWord(story)}`,
    effect: 'sends what is in the folder through the checks and QA',
  };
  print(
    paragraphs(
      [`${story} is yours, and no agent works on it. Its work is in this folder:`, `  ${folder}`],
      command
        ? ["To go on in the agent's own session:", `  ${command}`]
        : ['It has no session that you could reopen.'],
      ['Next:', ...suggestionLines([handback])],
    ),
  );
}

export async function handbackCommand({
  dir,
  story,
  text,
  ...options
}: SteerOptions & AttachOptions): Promise<number> {
  const result = await handBackStory(dir, { story, text }, listenerFor(dir));
  if (result.kind === 'started' || result.kind === 'joined') return attach(result, options);
  print(signalText(result, `${story} is handed back. The gates, the checks and QA follow in its turn.`));
  return 0;
}
