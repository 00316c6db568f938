import type { CallEnding } from '../domain/call-result.ts';
import { fenced, parseJson } from '../domain/text.ts';
import type { AgentChannel } from './adapter.ts';
import { replySchema } from './reply-schema.ts';
import { readReply } from './validate-reply.ts';

const REMINDERS = 2;
const FORMAT =
  'End your last message with one JSON object that fits the schema of your reply, and nothing after it.';
const SEARCHED_LENGTH = 300_000;

/**
 * Gets a reply from a CLI that has no option for a schema, reminding it a bounded number of times.
 * `ask` gives the last message of the agent's turn, or whatever ended the call instead.
 */
export async function askForReply(
  channel: AgentChannel,
  ask: (prompt: string) => Promise<string | CallEnding | undefined>,
): Promise<CallEnding | undefined> {
  const { call } = channel;
  const schema = `The schema of your reply:\n\n${fenced(JSON.stringify(replySchema(call.shape)), 'json')}\n\n`;
  // It is the same for all stories, so it goes first, and once in a session.
  let prompt = `${call.wholePrompt === undefined ? schema : ''}${call.prompt}\n\n${FORMAT}`;
  for (let reminders = 0; ; reminders++) {
    const message = await ask(prompt);
    if (typeof message !== 'string') return message;
    const answer = answerIn(message, call.wholePrompt ?? call.prompt);
    const verdict = readReply(answer, call);
    if (verdict.kind === 'replied' || reminders === REMINDERS) return { kind: 'answered', answer };
    channel.checkAllowance();
    channel.noticed(`Asking again. ${verdict.why}`);
    // A long session may have been summarised without it.
    const again = reminders === REMINDERS - 1 ? schema : '';
    prompt = `Your reply could not be used. ${verdict.why}\n\n${again}Do no further work. ${FORMAT}`;
  }
}

/** The JSON object that ends a message, unless it only repeats one from the prompt. */
export function answerIn(message: string, prompt: string): unknown {
  const text = message
    .slice(-SEARCHED_LENGTH)
    .trimEnd()
    .replace(/`{1,9}$/, '');
  for (const { index } of text.matchAll(/\{\s*"/g)) {
    const candidate = text.slice(index);
    const answer = parseJson(candidate);
    if (answer !== undefined) return squeezed(prompt).includes(squeezed(candidate)) ? undefined : answer;
  }
  return undefined;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, '');
}
