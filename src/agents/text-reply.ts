import type { CallEnding } from '../domain/call-result.ts';
import { fenced, parseJson } from '../domain/text.ts';
import type { AgentChannel } from './adapter.ts';
import { replySchema } from './reply-schema.ts';
import { readReply } from './validate-reply.ts';

const REMINDERS = 2;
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
  const schema = fenced(JSON.stringify(replySchema(call.shape)), 'json');
  const format = `End your last message with one JSON object that fits this schema, and nothing after it.\n\n${schema}`;
  let prompt = `${call.prompt}\n\n${format}`;
  for (let reminders = 0; ; reminders++) {
    const message = await ask(prompt);
    if (typeof message !== 'string') return message;
    const answer = answerIn(message, call.prompt);
    const verdict = readReply(answer, call);
    if (verdict.kind === 'replied' || reminders === REMINDERS) return { kind: 'answered', answer };
    channel.checkAllowance();
    channel.noticed(`Asking again. ${verdict.why}`);
    prompt = `Your reply could not be used. ${verdict.why}\n\nDo no further work. ${format}`;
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
