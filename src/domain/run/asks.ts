import { clip, oneLine } from '../text.ts';
import type { Question } from '../view.ts';
import type { OpenAsk, RunState } from './state.ts';
import { childOfStory, updateStory } from './stories.ts';

const LONGEST_TEXT = 2000;

export function raiseAsk(run: RunState, question: Question, holds: OpenAsk['holds'], story?: string): void {
  const { askTimeout } = run.policy;
  const ask: OpenAsk = {
    ...question,
    text: clip(question.text, LONGEST_TEXT),
    // The epoch keeps an answer that was meant for an earlier run from opening this one's ask.
    id: `${run.epoch.slice(-4)}-${++run.counts.asks}`,
    story,
    holds,
    raisedAt: run.now,
    expiresAt: askTimeout === undefined ? undefined : run.now + askTimeout,
  };
  open(run, ask);
  if (story === undefined) return;
  updateStory(run, story, { state: 'asking', reason: oneLine(ask.text) });
  const child = childOfStory(run, story);
  if (child) child.claim = undefined;
}

export function actionAsk(action: { id: string; story: string; text: string; raisedAt: number }): OpenAsk {
  return {
    ...action,
    kind: 'action',
    choices: { approve: 'confirm that it is done' },
    holds: { kind: 'nothing' },
  };
}

export function open(run: RunState, ask: OpenAsk): void {
  if (run.asks.some(({ id }) => id === ask.id)) return;
  run.asks.push(ask);
  run.effects.push({ type: 'notify', event: 'ask', ask: ask.id, text: `Ask ${ask.id}: ${ask.text}` });
}

export function withdrawAsks(run: RunState, matches: (ask: OpenAsk) => boolean): void {
  run.asks = run.asks.filter((ask) => !matches(ask));
}
