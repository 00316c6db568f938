import { optionLines } from '../domain/answer-options.ts';
import type { Ask, Question, Settlement } from '../domain/run-view.ts';
import { clip, oneLine } from '../domain/text.ts';
import type { OpenAsk, RunState } from './run-state.ts';
import { childOfStory, storyOf, updateStory } from './stories.ts';

const LONGEST_TEXT = 2000;

export function raiseAsk(run: RunState, question: Question, holds: OpenAsk['holds'], story?: string): void {
  const shared = holds.kind === 'request' ? askAbout(run, holds.outage) : undefined;
  const ask = { ...(shared ?? newAsk(run, question, story)), story, holds, raisedAt: run.now };
  if (shared) run.asks.push(ask);
  else openAsk(run, ask);
  if (story === undefined) return;
  const { state, resumes } = storyOf(run, story);
  updateStory(run, story, {
    state: 'asking',
    reason: oneLine(ask.text),
    resumes: state === 'asking' ? resumes : state,
  });
  const child = childOfStory(run, story);
  if (child) child.claim = undefined;
}

export function askAbout(run: RunState, outage: string | undefined): OpenAsk | undefined {
  return outage === undefined
    ? undefined
    : run.asks.find(({ holds }) => holds.kind === 'request' && holds.outage === outage);
}

/** The asks as people see them: one that several wait for is listed once. */
export function listedAsks({ asks }: RunState): OpenAsk[] {
  const seen = new Set<string>();
  return asks.filter(({ id }) => !seen.has(id) && seen.add(id));
}

export function actionAsk(action: { id: string; story: string; text: string; raisedAt: number }): OpenAsk {
  return {
    ...action,
    kind: 'action',
    choices: { approve: 'confirm that it is done' },
    holds: { kind: 'nothing' },
  };
}

export function openAsk(run: RunState, ask: OpenAsk): void {
  if (run.asks.some(({ id }) => id === ask.id)) return;
  run.asks.push(ask);
  const { id, story, text, choices, options, recommended } = ask;
  const heading = `${ask.kind === 'action' ? 'Action' : 'Ask'} ${id}${story === undefined ? '' : ` from ${story}`}`;
  const commands = (Object.keys(choices) as Settlement[]).map((verb) => settlingCommand(verb, id));
  const message = [`${heading}: ${text}`, ...optionLines(ask), ...commands].join('\n');
  run.effects.push({ type: 'notify', event: 'ask', ask: id, story, text: message, options, recommended });
}

export function settlingCommand(verb: Settlement, ask: string): string {
  return `tidemill ${verb} ${ask}${verb === 'approve' ? '' : ' "TEXT"'}`;
}

/** A story goes back to its step once its last ask is gone. */
export function withdrawAsks(run: RunState, matches: (ask: OpenAsk) => boolean): void {
  const withdrawn = run.asks.filter(matches);
  run.asks = run.asks.filter((ask) => !withdrawn.includes(ask));
  for (const { kind, story, raisedAt } of withdrawn) {
    if (story === undefined || kind === 'action') continue;
    if (run.asks.some((other) => other.story === story && other.kind !== 'action')) continue;
    const { state, resumes = state, waited = 0 } = storyOf(run, story);
    updateStory(run, story, { waited: waited + run.now - raisedAt, resumes: undefined });
    if (state === 'asking') updateStory(run, story, { state: resumes, reason: undefined });
  }
}

function newAsk(run: RunState, question: Question, story?: string): Omit<Ask, 'raisedAt'> {
  // To give up on it would end a run that is meant to stay.
  const awaitsRenewal = run.policy.watch && question.kind === 'budget' && story === undefined;
  const askTimeout = awaitsRenewal ? undefined : run.policy.askTimeout;
  return {
    ...question,
    text: clip(question.text, LONGEST_TEXT),
    // The epoch keeps an answer that was meant for an earlier run from opening this one's ask.
    id: `${run.epoch.slice(-4)}-${++run.counts.asks}`,
    expiresAt: askTimeout === undefined ? undefined : run.now + askTimeout,
  };
}
