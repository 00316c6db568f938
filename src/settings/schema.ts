import * as z from 'zod';
import { FORMAT_NAMES } from '../backlog/formats/index.ts';
import { ROLES } from '../domain/agent-reply.ts';
import { DEFAULT_COMMIT_MESSAGE, DEFAULT_PROOF_MINUTES, DEFAULT_WAVE_SIZE } from '../domain/settings.ts';
import { agent, roles, stages } from './agent-schema.ts';
import { forgeValue, pullRequestsValue, trackerValue } from './forge-schema.ts';
import { sandboxKey, sandboxValue } from './sandbox-schema.ts';
import {
  commandValue,
  dollarsValue,
  duration,
  file,
  flag,
  glob,
  listValue,
  oneOf,
  sectionValue,
  size,
  text,
  timeLimit,
  whole,
  words,
} from './values.ts';

/** A URL, or the variable that holds one. */
export const WEBHOOK = /^(?:[Hh][Tt]{2}[Pp][Ss]?:\/\/[^\s/]+\S*|\$[A-Za-z_]\w*)$/;

const globs = listValue(glob).default([]);
const innerGlob = glob.regex(/^(?![/~])(?!(?:.*\/)?\.\.(?:\/|$))/, 'a path inside the repository');

const setupStep = z.union([
  commandValue.transform((run) => ({ run })),
  sectionValue({
    run: commandValue.describe('The shell command.'),
    inputs: listValue(glob)
      .optional()
      .describe('It reruns when these change. Default: manifests and lockfiles.'),
    ...sandboxKey,
  }),
]);

const teardownStep = z.union([
  commandValue,
  sectionValue({ run: commandValue.describe('The shell command.'), ...sandboxKey }),
]);

const check = z.union([
  commandValue.transform((run) => ({ run })),
  sectionValue({
    run: commandValue.describe('The shell command. Exit code 0 is a pass.'),
    paths: listValue(glob).optional().describe('It runs only for changes that touch these. Default: always.'),
    timeout: timeLimit.optional().describe('How long it may take. Default: timeouts.check.'),
    retries: whole(0).optional().describe('How often it runs again before red counts. Default: 1.'),
    exclusive: flag.optional().describe('Whether it must not run in two worktrees at once.'),
    artefacts: listValue(glob).optional().describe('Reports and screenshots to keep with the evidence.'),
    forFiles: text('a command')
      .regex(/\{files\}/, 'a command with {files} where the test files go')
      .optional()
      .describe('A shell command that runs only the test files in {files}.'),
    results: listValue(innerGlob).optional().describe('The JUnit XML that it writes.'),
    ...sandboxKey,
  }),
]);

const price = sectionValue({
  input: dollarsValue.describe('Dollars per million input tokens.'),
  output: dollarsValue.describe('Dollars per million output tokens.'),
  cacheRead: dollarsValue.optional().describe('Dollars per million cache reads. Default: a tenth of input.'),
  cacheWrite: dollarsValue.optional().describe('Dollars per million cache writes. Default: input.'),
});

const prompt = sectionValue({
  add: file.optional().describe("A Mustache template to append to the role's prompt."),
  replace: file.optional().describe("A Mustache template to use in place of the role's prompt."),
});

const notifier = z.union([
  text('a command or a URL'),
  sectionValue({ command: commandValue.describe('A shell command, which gets the event as JSON on stdin.') }),
  sectionValue({
    webhook: text('a URL').regex(WEBHOOK, 'an http(s) URL or $NAME').describe('A URL, or $NAME to read one.'),
    format: oneOf(['json', 'slack', 'ntfy']).optional().describe('What to post. Default: by the URL.'),
  }),
]);

const ceilings = {
  usd: dollarsValue.optional().describe('Dollars.'),
  tokens: whole(0).optional().describe('Tokens. One read from a cache counts as a tenth.'),
  calls: whole(0).optional().describe('Agent calls.'),
  time: duration.optional().describe('Time.'),
};

const limits = sectionValue({
  planRounds: whole(0).default(2).describe('Reworks of a plan that its reviewer refuses.'),
  bounces: whole(0).default(5).describe('Times that the merge may send one story back.'),
  fixRounds: whole(0).default(3).describe('Rounds of fix stories for one wave.'),
  goalRounds: whole(1).default(5).describe('Rounds of planning for one goal.'),
  splits: whole(0).default(0).describe('How many levels deep a stuck story may be split.'),
  fileBytes: size.prefault('5 MB').describe('The largest file that a story may add.'),
  logBytes: size.prefault('20 MB').describe("How much of one command's output is kept."),
  notesBytes: size.prefault('8 KB').describe("How much of agents' notes reaches later stories."),
  historyEvents: whole(1).default(1500).describe('History events after which the run continues as new.'),
});

const timeouts = sectionValue({
  agent: timeLimit.prefault('1h').describe('One agent call.'),
  check: timeLimit.prefault('20m').describe('One check.'),
  setup: timeLimit.prefault('30m').describe('One set-up command.'),
  hook: timeLimit.prefault('10m').describe('One hook.'),
  outage: duration.prefault('1h').describe('How long a provider may be down before a person is asked.'),
  host: timeLimit
    .prefault('1m')
    .describe('How long another machine may be away before it loses its stories.'),
});

const plainHook = commandValue.transform((run) => ({ run }));
const hookKeys = {
  run: commandValue.describe('The shell command.'),
  timeout: timeLimit.optional().describe('How long it may take. Default: timeouts.hook.'),
  ...sandboxKey,
};
const hookWithFiles = sectionValue({
  ...hookKeys,
  files: listValue(innerGlob)
    .optional()
    .describe(
      "Makes it a formatter of the story's changed files that match these, which take the place of {files}.",
    ),
});

const eventHooks = listValue(z.union([plainHook, sectionValue(hookKeys)])).default([]);

const hooks = sectionValue({
  'before-agent': eventHooks.describe('Before each agent call. It can block, add to the prompt or ask.'),
  'after-agent': listValue(z.union([plainHook, hookWithFiles]))
    .default([])
    .describe('After each agent call.'),
  'before-merge': eventHooks.describe('In a clean worktree of the candidate. It can block or ask.'),
  'after-land': eventHooks.describe('After a story has landed.'),
  'run-end': eventHooks.describe('When the run ends.'),
});

export const settingsSchema = sectionValue({
  $schema: text('a URL or path').optional().describe('For editors. Tidemill ignores it.'),
  backlog: file.optional().describe("The backlog, from the repository's root. Default: found by its name."),
  format: oneOf(FORMAT_NAMES).optional().describe("The backlog's format. Default: found by its shape."),
  order: oneOf(['file', 'any', 'infer'])
    .optional()
    .describe('How to order stories of a format that has no dependencies.'),
  base: text('a branch').optional().describe('What the work starts from. Default: the checked-out branch.'),
  branch: text('a branch').optional().describe('The integration branch. Default: tidemill/<base>.'),
  agent: agent.describe('The agent for every role that names no other.'),
  roles: roles.default({}).describe('Another agent or model for a role.'),
  stronger: agent.optional().describe('Implements stories of high risk, and fresh starts after failures.'),
  fallback: agent.optional().describe('Takes over while another agent is at its limit.'),
  prices: z
    .record(z.string(), price, 'a mapping from models or agents to prices')
    .default({})
    .describe('Prices by model or agent name, for agents that report only tokens.'),
  prompts: sectionValue(
    Object.fromEntries(ROLES.map((role) => [role, prompt.optional().describe(`For ${role}.`)])),
  )
    .default({})
    .describe("Files that add to or replace a role's prompt."),
  setup: listValue(setupStep).default([]).describe('Commands that make a fresh worktree usable.'),
  teardown: listValue(teardownStep)
    .default([])
    .describe('Commands for when a worktree is given up, also after a crash.'),
  copy: listValue(innerGlob)
    .default([])
    .describe('Ignored files that worktrees need. They are never committed.'),
  checks: listValue(check).describe(
    'Commands that must pass before a story lands. [] is allowed while QA is on.',
  ),
  waveChecks: listValue(check)
    .default([])
    .describe('Slow checks, run once a wave. A failure becomes a story.'),
  proof: sectionValue({
    time: duration
      .prefault(`${DEFAULT_PROOF_MINUTES}m`)
      .describe("For each story's canary and mutants. 0s switches them off."),
  })
    .prefault({})
    .describe("How Tidemill finds out whether a story's tests can fail."),
  steps: words(oneOf(['plan', 'plan-review', 'qa', 'review']))
    .default(['plan', 'qa', 'review'])
    .describe('The optional steps. Implementing and the checks always run.'),
  stages: stages.default([]).describe('Further steps between implementing and QA, in order.'),
  approve: words(oneOf(['plan', 'merge', 'wave']))
    .default([])
    .describe('Where a person must approve.'),
  concurrency: whole(1).default(4).describe('Agents at once.'),
  checkConcurrency: whole(1).optional().describe("Stories' checks at once. Default: concurrency."),
  overlap: oneOf(['take-turns', 'allow'])
    .default('take-turns')
    .describe('Whether stories whose planned paths overlap work at once. Declared Paths always take turns.'),
  waveSize: whole(1).default(DEFAULT_WAVE_SIZE).describe('Stories in a wave, where there are no epics.'),
  attempts: whole(1).default(4).describe('Implementations of one story before a person is asked.'),
  limits: limits.prefault({}).describe('Bounds on loops and sizes.'),
  timeouts: timeouts.prefault({}).describe('How long things may take.'),
  asks: sectionValue({
    timeout: duration.optional().describe('Then the story is parked. 0s suits CI. Default: for ever.'),
  })
    .default({})
    .describe('How long a question waits for a person.'),
  budget: sectionValue({
    ...ceilings,
    story: sectionValue(ceilings).default({}).describe('Ceilings for each story.'),
  })
    .prefault({})
    .describe('Ceilings for the run. At one of them, a person is asked.'),
  protect: globs.describe('Paths that a story may change only if it allows them, beside the built-in ones.'),
  sandbox: sandboxValue.optional().describe('Confines agents, set-up, checks and hooks. Default: false.'),
  hooks: hooks.prefault({}).describe('Commands to run at fixed points, with the event as JSON on stdin.'),
  notify: listValue(notifier).default([]).describe('Who hears of an ask, a pause and the end.'),
  commitMessage: text('a template')
    .regex(
      /^(?![\s\S]*\{(?!(?:id|title|subject|summary|backlog)\})\w+\})/,
      'a template over {id}, {title}, {subject}, {summary} and {backlog}',
    )
    .default(DEFAULT_COMMIT_MESSAGE)
    .describe(
      'A template over {id}, {title}, {subject}, {summary} and {backlog}. The trailers are always added.',
    ),
  forge: forgeValue
    .optional()
    .describe("Where issues and pull requests are. Default: by the remote's address."),
  tracker: trackerValue.optional().describe('Takes the backlog from labelled issues, in place of a file.'),
  pullRequests: pullRequestsValue.optional().describe('Proposes landed stories, and follows up on feedback.'),
  sweep: oneOf(['never', 'wave', 'run'], { false: 'never', off: 'never', true: 'run' })
    .default('never')
    .describe('When deferred findings become stories.'),
  remote: text('a git remote').optional().describe('The git remote through which other machines join.'),
  metrics: text('HOST:PORT')
    .regex(/^\S+:\d{1,5}$/, 'HOST:PORT, as in 127.0.0.1:9464')
    .optional()
    .describe('Where the worker serves Prometheus metrics, as HOST:PORT.'),
});

/** tidemill.yaml with its plain defaults, before settings that depend on each other are filled in. */
export type WrittenSettings = z.output<typeof settingsSchema>;

export function jsonSchema(): object {
  const options = { io: 'input', target: 'draft-7', reused: 'ref' } as const;
  return { title: 'tidemill.yaml', ...z.toJSONSchema(settingsSchema, options) };
}
