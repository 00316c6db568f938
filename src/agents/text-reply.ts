import { fenced } from '../domain/text.ts';
import type { Dialogue, Outcome } from './adapter.ts';
import { parseJson } from './json.ts';
import { readReply } from './reply.ts';
import { replySchema } from './reply-schema.ts';

const REMINDERS = 2;
const SEARCHED_LENGTH = 300_000;

/**
 * Gets a reply from a CLI that has no option for a schema, reminding it a bounded number of times.
 * `ask` gives the last message of the agent's turn, or whatever ended the call instead.
 */
export async function askForReply(
  dialogue: Dialogue,
  ask: (prompt: string) => Promise<string | Outcome | undefined>,
): Promise<Outcome | undefined> {
  const { brief } = dialogue;
  const schema = fenced(JSON.stringify(replySchema(brief.shape)), 'json');
  const format = `End your last message with one JSON object that fits this schema, and nothing after it.\n\n${schema}`;
  let prompt = `${brief.prompt}\n\n${format}`;
  for (let reminders = 0; ; reminders++) {
    const message = await ask(prompt);
    if (typeof message !== 'string') return message;
    const answer = answerIn(message, brief.prompt);
    const verdict = readReply(answer, brief);
    if (verdict.kind === 'replied' || reminders === REMINDERS) return { kind: 'answered', answer };
    dialogue.checkAllowance();
    dialogue.noticed(`Asking again. ${verdict.why}`);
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
