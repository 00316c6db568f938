import type { FullStatus } from '../../../src/client/landed/outstanding.ts';
import type { Ask, RunView, StoryView } from '../../../src/domain/run-view.ts';
import { newStory } from '../../../src/domain/story.ts';
import { NO_USAGE } from '../../../src/domain/usage.ts';
import { openingView } from '../../../src/domain/run-view-helpers.ts';
import { projectOf } from '../../../src/system/home-layout.ts';

export const START = Date.UTC(2027, 0, 1);
export const HOSTILE =
  '<img src=x onerror=alert(1)> [link](http://x) | $(touch oops) \u001b]0;title\u0007\n# heading';

export function story(id: string, fields: Partial<StoryView> = {}): StoryView {
  const counts = { attempts: 1, calls: 0, costUsd: null };
  return { id, wave: '1', dependsOn: [], state: 'waiting', selected: true, ...counts, ...fields };
}

export function ask(id: string, fields: Partial<Ask> = {}): Ask {
  const choices = { answer: 'tell the agent' };
  return { id, kind: 'question', text: 'Comma or semicolon?', choices, raisedAt: START, ...fields };
}

export function view(fields: Partial<RunView> = {}): RunView {
  return { ...openingView('epoch-1', START), phase: 'running', ...fields };
}

export function status(
  fields: Partial<RunView> = {},
  { title = 'A title', settings = {}, ...rest } = {},
): FullStatus {
  const run = view(fields);
  const allSettings = { steps: ['plan', 'qa', 'review'], checks: [{ run: 'npm test' }], ...settings };
  const repository = { root: '/repo', base: 'main', baseCommit: 'base', branch: 'tidemill/main' };
  return {
    project: projectOf('/home', '/repo', 'tidemill/main'),
    view: run,
    onBase: [],
    state: run.phase === 'opening' ? 'running' : run.phase,
    rules: {
      settings: allSettings,
      repositories: { '.': { ...repository, settings: allSettings } },
      task: { kind: 'backlog' },
    },
    stories: new Map(run.stories.map(({ id }) => [id, newStory({ id, title, hash: 'hash' })])),
    services: { worker: undefined, server: undefined },
    warnings: [],
    unaccepted: run.stories.flatMap(({ id, state, commit }) =>
      state === 'landed' ? { id, title, commit, accepted: false, revisions: [] } : [],
    ),
    unacceptedReverts: [],
    pullRequests: [],
    deferred: [],
    ...rest,
  };
}

const STEP = { story: 'S1', attempt: 1, repository: '.', base: 'base', commit: 'work', folder: '/none' };

export function call(role: string, reply = {}, fields = {}) {
  const said = { outcome: 'ok', summary: 'Fine', paths: [], criteria: [], findings: [], ...reply };
  const usage = { ...NO_USAGE, calls: 1, costUsd: 0.25 };
  const times = { startedAt: START, endedAt: START + 1000 };
  return { ...STEP, ...times, kind: 'call', role, agent: 'claude', reply: said, usage, ...fields };
}

export function proof(verdict: string, fields = {}) {
  const check = { command: 'npm test', verdict, commit: 'work', cached: false, durationMs: 900, output: '' };
  const times = { startedAt: START + 1000, endedAt: START + 2000 };
  return { ...STEP, ...times, kind: 'proof', of: 'story', checks: [check], notes: [], flags: [], ...fields };
}
