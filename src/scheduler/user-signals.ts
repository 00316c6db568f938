// What the run makes of people's signals.
import type { Decision, Settlement } from '../domain/run-view.ts';
import { oneLine, shortHash } from '../domain/text.ts';
import { RUN_IS_ENDING, type SignalName, type SignalPayload, SIGNALS } from '../domain/user-signals.ts';
import { isFollowingBase, queueAmendment } from './amendments.ts';
import { notice, recordDecision } from './decisions.ts';
import { isLanding } from './merges.ts';
import { cancelStory, redirect } from './redirect.ts';
import { isRevising } from './revisions.ts';
import { type RunState, STOPPED, type StoryRow } from './run-state.ts';
import { settleAsk } from './settle-asks.ts';
import { childOfStory, storyOf, updateStory } from './stories.ts';

/** Gives the reason if the signal cannot be followed, and then nothing has changed. */
type Handler<Name extends SignalName> = (run: RunState, payload: SignalPayload<Name>) => string | undefined;

const UNNAMED = 'a signal';
const MOST_GUIDANCE = 20;

const HANDLERS: { [Name in SignalName]: Handler<Name> } = {
  answer: aboutAsk('answer'),
  approve: aboutAsk('approve'),
  reject: aboutAsk('reject'),

  guide: aboutStory('guide', (run, row, { text, now }) => {
    if (row.state === 'excluded') return `${row.id} is not part of this run`;
    addGuidance(run, row, text);
    const owner = childOfStory(run, row.id)?.owner;
    if (now && owner) run.effects.push({ type: 'instruct', owner, instruction: { type: 'interrupt' } });
    return undefined;
  }),

  retry: aboutStory('retry', (run, row, { text }) => {
    if (row.state === 'excluded') return `${row.id} is not part of this run`;
    if (row.state === 'blocked') return `${row.id} is blocked: ${row.reason ?? ''}`;
    if (run.windingDown !== undefined) return RUN_IS_ENDING;
    if (text) addGuidance(run, row, text);
    updateStory(run, row.id, {
      selected: true,
      occasion: occasionOfRetry(run, row),
      plan: row.plan === 'made' ? undefined : row.plan,
    });
    redirect(run, row, { state: 'waiting' });
    return undefined;
  }),

  skip: aboutStory('skip', (run, row, { text }) => {
    if (row.state === 'skipped' || row.state === 'excluded') return `${row.id} is ${row.state} already`;
    redirect(run, row, { state: 'skipped', reason: oneLine(`Skipped on request${text ? `: ${text}` : ''}`) });
    return undefined;
  }),

  revise(run, { story, text, ...payload }) {
    const id = shortHash(payload.request ?? `${run.epoch} ${run.now} ${story} ${text}`);
    return queueAmendment(run, { kind: 'revise', story, revision: { id, text } }, senderOf(payload));
  },

  // The story starts again, and finds out for itself whether a person holds it.
  takeover: aboutStory('takeover', (run, row) => {
    if (isRevising(row)) return `${row.id} has landed`;
    if (childOfStory(run, row.id) || row.state === 'parked') redirect(run, row, { state: 'waiting' });
    return undefined;
  }),

  handback: aboutStory('handback', (run, row) => {
    if (row.state === 'excluded') return `${row.id} is not part of this run`;
    if (run.windingDown !== undefined) return RUN_IS_ENDING;
    if (row.state !== 'blocked') redirect(run, row, { state: 'waiting' });
    return undefined;
  }),

  refresh(run, payload) {
    const { backlog, stories, unpark, mode } = payload ?? {};
    return queueAmendment(run, { kind: 'refresh', backlog, stories, unpark, mode }, senderOf(payload));
  },

  pause(run, payload) {
    if (run.phase !== 'running') return `the run is ${run.phase}`;
    run.phase = 'paused';
    recordDecision(run, { ...senderOf(payload), verb: 'pause' });
    run.effects.push({ type: 'notify', event: 'pause', text: 'Paused on request' });
    return undefined;
  },

  resume(run, payload) {
    if (run.phase !== 'paused') return 'the run is not paused';
    run.phase = 'running';
    recordDecision(run, { ...senderOf(payload), verb: 'resume' });
    return undefined;
  },

  stop(run, payload) {
    run.phase = 'stopping';
    run.windingDown = STOPPED;
    recordDecision(run, { ...senderOf(payload), verb: 'stop', text: payload?.now ? 'now' : undefined });
    if (payload?.now && isFollowingBase(run)) run.effects.push({ type: 'cancel-amendment' });
    for (const child of payload?.now ? run.children : []) {
      // Pull requests are left at any stop, since the next run picks them up where they are.
      if (child.kind === 'pull-request') continue;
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
  const request = parsed.data?.request;
  // A sender that crashed before it could take note sends the same again.
  if (request && [...run.decisions, ...run.notices].some((entry) => entry.request === request)) return;
  const objection = parsed.success
    ? (HANDLERS[name] as Handler<SignalName>)(run, parsed.data)
    : parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'payload'}: ${message}`).join('; ');
  if (objection) notice(run, 'ignored', oneLine(`Ignored ${name}: ${objection}`, 300), request);
}

function aboutAsk(
  verb: Settlement,
): (run: RunState, payload: SignalPayload<'approve'>) => string | undefined {
  return (run, payload) => {
    const { ask: id, text } = payload;
    const ask = run.asks.find((open) => open.id === id);
    return ask ? settleAsk(run, ask, { verb, text, ...senderOf(payload) }) : `there is no open ask ${id}`;
  };
}

function aboutStory<Payload extends SignalPayload<'skip'>>(
  verb: SignalName,
  act: (run: RunState, row: StoryRow, payload: Payload) => string | undefined,
): (run: RunState, payload: Payload) => string | undefined {
  return (run, payload) => {
    const { story, text } = payload;
    const row = run.stories.get(story);
    if (!row) return `there is no story ${story}`;
    const objection = whyTooLate(run, row) ?? act(run, row, payload);
    if (!objection) recordDecision(run, { ...senderOf(payload), verb, story, text });
    return objection;
  };
}

function senderOf(payload: SignalPayload<'pause'>): Pick<Decision, 'by' | 'request'> {
  return { by: payload?.by ?? UNNAMED, request: payload?.request };
}

function whyTooLate(run: RunState, { id, state }: StoryRow): string | undefined {
  if (state === 'landed') return `${id} has landed`;
  if (state === 'reverted') return `${id} has been reverted`;
  return isLanding(run, id) ? `${id} is proven, and the branch is being moved to it` : undefined;
}

function occasionOfRetry({ policy }: RunState, row: StoryRow): StoryRow['occasion'] {
  if (row.occasion === 'revert' || isRevising(row)) return row.occasion;
  return policy.plan === 'only' ? undefined : 'retry';
}

/** It goes on record at once, since the story may have no call left to take it. */
function addGuidance(run: RunState, { id, guidance = [] }: StoryRow, text: string): void {
  updateStory(run, id, { guidance: [...guidance, text].slice(-MOST_GUIDANCE) });
  if (run.patches.includes('keep-guidance')) run.effects.push({ type: 'keep-guidance', story: id, text });
}
