import { oneLine } from '../text.ts';
import type { Settlement } from '../view.ts';
import { withdrawAsks } from './asks.ts';
import { raiseBudget } from './budget.ts';
import { retryProvider } from './providers.ts';
import { grant, halt, type OpenAsk, requestsFor, type RunState } from './state.ts';
import { childOfStory } from './stories.ts';

interface Verdict {
  verb: Settlement | 'expired';
  by: string;
  text?: string;
}

/** Settles exactly this ask. Gives the reason if the verdict cannot be used, and then nothing has changed. */
export function settleAsk(run: RunState, ask: OpenAsk, verdict: Verdict): string | undefined {
  const { verb, by, text } = verdict;
  if (verb !== 'expired' && !ask.choices[verb]) {
    return `ask ${ask.id} takes ${Object.keys(ask.choices).join(' or ')}`;
  }
  const objection = carryOut(run, ask, verdict);
  if (objection) return objection;
  withdrawAsks(run, ({ id }) => id === ask.id);
  const about = oneLine(`${ask.commit ? `${ask.commit.slice(0, 10)}: ` : ''}${ask.text}`);
  run.decisions.push({
    at: run.now,
    by,
    verb,
    ask: ask.id,
    story: ask.story,
    about,
    text: text && oneLine(text, 500),
  });
  return undefined;
}

/** An ask that expires is never an approval. */
export function expireAsks(run: RunState): void {
  for (const ask of run.asks) {
    if (ask.expiresAt !== undefined && ask.expiresAt <= run.now)
      settleAsk(run, ask, { verb: 'expired', by: 'timeout' });
  }
}

function carryOut(run: RunState, ask: OpenAsk, { verb, text }: Verdict): string | undefined {
  const { holds } = ask;
  const agreed = verb === 'approve' || verb === 'answer';
  if (holds.kind === 'request') {
    const request = requestsFor(run, 'ask').find(({ owner, id }) => owner === holds.owner && id === holds.id);
    if (request) grant(run, request, { verb, text });
  } else if (holds.kind === 'nothing') run.effects.push({ type: 'confirm-action', id: ask.id });
  else if (!agreed) giveUp(run, ask, verb);
  else if (holds.kind === 'provider') retryProvider(run, holds.provider);
  else return raiseBudget(run, holds.measure, ask.story, verb === 'answer' ? text : undefined);
  return undefined;
}

function giveUp(run: RunState, ask: OpenAsk, verb: Verdict['verb']): void {
  const reason = oneLine(
    `${verb === 'expired' ? 'Nobody settled' : 'Given up on request'}: ${ask.text}`,
    400,
  );
  if (ask.story === undefined) {
    run.windingDown ??= reason;
    return;
  }
  const owner = childOfStory(run, ask.story)?.owner;
  for (const request of requestsFor(run, 'turn')) if (request.owner === owner) halt(run, request, reason);
}
