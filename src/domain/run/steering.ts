// What the run makes of people's signals.
import { SIGNALS, type SignalName, type SignalPayload } from '../signals.ts';
import { oneLine } from '../text.ts';
import type { Settlement } from '../view.ts';
import { isLanding } from './merges.ts';
import { forgetRequests } from './reports.ts';
import { settleAsk } from './settle.ts';
import { notice, type Row, type RunState, STOPPED, type StoryChild } from './state.ts';
import { childOfStory, reviseGraph, storyOf, updateStory } from './stories.ts';

/** Gives the reason if the signal cannot be followed, and then nothing has changed. */
type Handler<Name extends SignalName> = (run: RunState, payload: SignalPayload<Name>) => string | undefined;

const UNNAMED = 'a signal';
const MOST_GUIDANCE = 20;

const HANDLERS: { [Name in SignalName]: Handler<Name> } = {
  answer: settles('answer'),
  approve: settles('approve'),
  reject: settles('reject'),

  guide: steers('guide', (run, row, { text, now }) => {
    if (row.state === 'excluded') return `${row.id} is not part of this run`;
    updateStory(run, row.id, { guidance: guidanceWith(row, text) });
    const owner = childOfStory(run, row.id)?.owner;
    if (now && owner) run.effects.push({ type: 'instruct', owner, instruction: { type: 'interrupt' } });
    return undefined;
  }),

  retry: steers('retry', (run, row, { text }) => {
    if (row.state === 'excluded') return `${row.id} is not part of this run`;
    if (row.state === 'blocked') return `${row.id} is blocked: ${row.reason ?? ''}`;
    if (run.windingDown !== undefined) return 'the run is ending';
    const guidance = text ? guidanceWith(row, text) : row.guidance;
    updateStory(run, row.id, {
      guidance,
      selected: true,
      occasion: row.occasion === 'revert' ? 'revert' : 'retry',
    });
    redirect(run, row, { state: 'waiting' });
    return undefined;
  }),

  skip: steers('skip', (run, row, { text }) => {
    if (row.state === 'skipped' || row.state === 'excluded') return `${row.id} is ${row.state} already`;
    redirect(run, row, { state: 'skipped', reason: oneLine(`Skipped on request${text ? `: ${text}` : ''}`) });
    return undefined;
  }),

  pause(run, payload) {
    if (run.phase !== 'running') return `the run is ${run.phase}`;
    run.phase = 'paused';
    run.decisions.push({ at: run.now, by: payload?.by ?? UNNAMED, verb: 'pause' });
    run.effects.push({ type: 'notify', event: 'pause', text: 'Paused on request' });
    return undefined;
  },

  resume(run, payload) {
    if (run.phase !== 'paused') return 'the run is not paused';
    run.phase = 'running';
    run.decisions.push({ at: run.now, by: payload?.by ?? UNNAMED, verb: 'resume' });
    return undefined;
  },

  stop(run, payload) {
    run.phase = 'stopping';
    run.windingDown = STOPPED;
    run.decisions.push({
      at: run.now,
      by: payload?.by ?? UNNAMED,
      verb: 'stop',
      text: payload?.now ? 'now' : undefined,
    });
    for (const child of payload?.now ? run.children : []) {
      if (child.kind !== 'story') run.effects.push({ type: 'cancel', owner: child.owner });
      // A story that has landed has no agent to end, and may still have actions to list.
      else if (!child.fate && !whyTooLate(run, storyOf(run, child.story)))
        cancelStory(run, child, { state: 'parked', reason: STOPPED });
    }
    return undefined;
  },
};

/** Payloads may be typed by hand in the Web UI, so a malformed or stale one is only noted. */
export function steer(run: RunState, name: SignalName, payload: unknown): void {
  const parsed = SIGNALS[name].safeParse(payload);
  const objection = parsed.success
    ? (HANDLERS[name] as Handler<SignalName>)(run, parsed.data)
    : parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'payload'}: ${message}`).join('; ');
  if (objection) notice(run, 'ignored', oneLine(`Ignored ${name}: ${objection}`, 300));
}

function settles(verb: Settlement): (run: RunState, payload: SignalPayload<'approve'>) => string | undefined {
  return (run, { ask: id, text, by = UNNAMED }) => {
    const ask = run.asks.find((open) => open.id === id);
    return ask ? settleAsk(run, ask, { verb, text, by }) : `there is no open ask ${id}`;
  };
}

function steers<Payload extends SignalPayload<'skip'>>(
  verb: SignalName,
  act: (run: RunState, row: Row, payload: Payload) => string | undefined,
): (run: RunState, payload: Payload) => string | undefined {
  return (run, payload) => {
    const { story, text, by = UNNAMED } = payload;
    const row = run.stories.get(story);
    if (!row) return `there is no story ${story}`;
    const objection = whyTooLate(run, row) ?? act(run, row, payload);
    if (!objection) run.decisions.push({ at: run.now, by, verb, story, text: text && oneLine(text, 500) });
    return objection;
  };
}

function whyTooLate(run: RunState, { id, state }: Row): string | undefined {
  if (state === 'landed') return `${id} has landed`;
  if (state === 'reverted') return `${id} has been reverted`;
  return isLanding(run, id) ? `${id} is proven, and the branch is being moved to it` : undefined;
}

function guidanceWith({ guidance = [] }: Row, text: string): string[] {
  return [...guidance, text].slice(-MOST_GUIDANCE);
}

/** A live story first has to end its agent and save its work. */
function redirect(run: RunState, row: Row, fate: NonNullable<StoryChild['fate']>): void {
  const child = childOfStory(run, row.id);
  if (child) return cancelStory(run, child, fate);
  updateStory(run, row.id, { reason: undefined, ...fate });
  reviseGraph(run);
}

function cancelStory(run: RunState, child: StoryChild, fate: NonNullable<StoryChild['fate']>): void {
  if (!child.fate) run.effects.push({ type: 'cancel', owner: child.owner });
  child.fate = fate;
  forgetRequests(run, child);
}
