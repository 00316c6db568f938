import { meantWords } from '../domain/answer-options.ts';
import { type Settlement, WITHDRAWN } from '../domain/run-view.ts';
import { oneLine } from '../domain/text.ts';
import type { Grant } from '../domain/workflow-messages.ts';
import { askAbout, listedAsks, withdrawAsks } from './asks.ts';
import { raiseBudget } from './budget.ts';
import { recordDecision } from './decisions.ts';
import { giveUpOnProvider, retryProvider } from './provider-pauses.ts';
import { grant, halt, requestsFor } from './requests.ts';
import type { OpenAsk, RunState } from './run-state.ts';
import { childOfStory } from './stories.ts';

interface AskDecision {
  verb: Settlement | 'expired';
  by: string;
  text?: string;
  request?: string;
}

/** Settles exactly this ask. Gives the reason if the decision cannot be used, and then nothing has changed. */
export function settleAsk(run: RunState, ask: OpenAsk, decision: AskDecision): string | undefined {
  const { verb, by, request } = decision;
  if (verb !== 'expired' && !ask.choices[verb]) {
    return `ask ${ask.id} takes ${Object.keys(ask.choices).join(' or ')}`;
  }
  const meant = meantWords(ask, verb, decision.text);
  if ('ambiguity' in meant) return `${meant.ambiguity.cause} ${meant.ambiguity.remedy}`;
  const { text } = meant;
  const objection = carryOut(run, ask, { ...decision, text });
  if (objection) return objection;
  withdrawAsks(run, ({ id }) => id === ask.id);
  const about = oneLine(`${ask.commit ? `${ask.commit.slice(0, 10)}: ` : ''}${ask.text}`);
  const wait = { askKind: ask.kind, waitedMs: run.now - ask.raisedAt };
  recordDecision(run, { by, verb, ask: ask.id, story: ask.story, about, ...wait, text, request });
  return undefined;
}

/** An ask that expires is never an approval. */
export function expireAsks(run: RunState): void {
  for (const ask of listedAsks(run)) {
    if (ask.expiresAt !== undefined && ask.expiresAt <= run.now)
      settleAsk(run, ask, { verb: 'expired', by: 'timeout' });
  }
}

/** Nobody has to answer an ask whose cause has gone. */
export function endOutageAsk(run: RunState, outage: string): void {
  const ask = askAbout(run, outage);
  if (!ask) return;
  grantRequests(run, ask, { verb: 'approve' });
  withdrawAsks(run, ({ id }) => id === ask.id);
  recordDecision(run, {
    by: 'Tidemill',
    verb: WITHDRAWN,
    ask: ask.id,
    about: oneLine(ask.text),
    text: 'The machine works again.',
  });
}

function grantRequests(run: RunState, ask: OpenAsk, given: Grant<'ask'>): void {
  for (const { holds } of run.asks.filter(({ id }) => id === ask.id)) {
    if (holds.kind !== 'request') continue;
    const request = requestsFor(run, 'ask').find(({ owner, id }) => owner === holds.owner && id === holds.id);
    if (request) grant(run, request, given);
  }
}

function carryOut(run: RunState, ask: OpenAsk, { verb, text }: AskDecision): string | undefined {
  const { holds } = ask;
  const agreed = verb === 'approve' || verb === 'answer';
  if (holds.kind === 'request') grantRequests(run, ask, { verb, text });
  else if (holds.kind === 'nothing') run.effects.push({ type: 'confirm-action', id: ask.id });
  else if (!agreed) giveUp(run, ask, verb);
  else if (holds.kind === 'provider') retryProvider(run, holds);
  else return raiseBudget(run, holds.measure, ask.story, verb === 'answer' ? text : undefined);
  return undefined;
}

function giveUp(run: RunState, ask: OpenAsk, verb: AskDecision['verb']): void {
  const reason = oneLine(
    `${verb === 'expired' ? 'Nobody settled' : 'Given up on request'}: ${ask.text}`,
    400,
  );
  if (ask.holds.kind === 'provider') return giveUpOnProvider(run, ask.holds, reason);
  if (ask.story === undefined) {
    run.windingDown ??= reason;
    return;
  }
  const owner = childOfStory(run, ask.story)?.owner;
  for (const request of requestsFor(run, 'turn')) if (request.owner === owner) halt(run, request, reason);
}
