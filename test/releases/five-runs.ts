// Five runs that between them make Tidemill store as many kinds of thing as they can. One story works at a time,
// so that what is stored does not depend on timing. A saved sample is compared with this scenario, so it must go on doing all that it does.
import { packageFile } from '../../src/system/package-files.ts';
import { type Options, type Project, stories } from '../support/project.ts';
import { find, propose, say } from '../support/replies.ts';
import { until } from '../support/until.ts';
import type { Scenario } from './sample.ts';

const SETTINGS = {
  steps: ['plan', 'plan-review', 'qa', 'review'],
  order: 'infer',
  setup: ['mkdir -p made && echo made > made/file'],
  teardown: ['true'],
  copy: ['.env'],
  checks: ['test ! -e broken'],
  waveChecks: ['test ! -e src/S2.txt || test -e glue'],
  hooks: { 'before-agent': ['true'], 'before-merge': ['true'], 'after-land': ['true'], 'run-end': ['true'] },
  notify: [{ command: 'true' }],
};

const WITH_SESSION = {
  use: 'acp',
  command: [process.execPath, packageFile('test', 'agents', 'fixtures', 'acp-agent.js'), 'forgets'],
};

const ASIDES = {
  deferred: ['Feed the yak'],
  notes: ['Tabs, not spaces'],
  actions: ['Create a key', 'Pay the bill'],
};

const OPTIONS: Options = {
  backlog: stories(4),
  // The settings have this machine's paths, which could not be replaced in a commit.
  files: { '.gitignore': '.env\nmade\ntidemill.yaml\n', '.env': 'COLOUR=blue\n' },
  settings: SETTINGS,
  env: { TZ: 'UTC' },
  moves: {
    'goal decompose 1': propose({ G1: { criteria: ['G1 is built'] } }),
    'order decompose 1': propose({ S2: { dependsOn: ['S1'], paths: ['src'] }, S3: { dependsOn: ['S2'] } }),
    'G1 implement 1': `build; ${say({ deferred: ['Wash the okapi'] })}`,
    'sweep decompose 1': propose({ D1: {} }),
    'S1 implement 1': 'raise busy; wait_for never',
    'S1 implement 2': 'as_usual; touch broken',
    'S1 implement 3': `rm broken; ${say(ASIDES)}`,
    'S2 implement 1': say({
      outcome: 'question',
      summary: 'Comma or semicolon?',
      options: ['A comma', 'A semicolon'],
      recommended: 'A comma',
    }),
    'S2 qa 1': 'reply rejected "Say it twice"',
    'S4 implement 1': 'echo half > half.txt; reply question "Which half?"',
    'FIX-* implement *': 'touch glue',
    '1 review *': find('minor', 'Rename the zebra'),
  },
};

export const FIVE_RUNS: Scenario = {
  file: 'sample',
  options: OPTIONS,
  play,
  commands: ['backlog --json', ...['G1', 'S1', 'S2', 'S4'].flatMap((id) => [`show ${id}`, `logs ${id}`])],
};

/**
 * Leaves G1, D1, S1 and a fix landed, S2 reverted, S3 skipped, S4 parked with saved work, and an action open.
 * It calls `whileLive` when an agent is at work and nothing else is going on.
 */
async function play(project: Project, whileLive: () => void) {
  const approve = ['plan', 'merge', 'wave'];
  project.configure({ steps: ['plan'], roles: { plan: WITH_SESSION }, approve, asks: {} });
  await project.detach('--goal', 'One file', '--until', 'test -e src/G1.txt');
  // The goal's stories, G1's first plan, its second plan, its merge, and the wave.
  for (const [index, verb] of ['approve', 'reject', 'approve', 'approve', 'approve'].entries()) {
    const ask = await project.ask(({ id }) => id.endsWith(`-${index + 1}`));
    await project.tidemill([verb, ask.id, 'As I see it']);
  }
  await project.ended();

  project.configure({ steps: [] });
  await project.tidemill(['sweep']);

  project.configure({ ...SETTINGS, asks: {} });
  await project.detach('--story', 'S1,S2,S3');
  await project.flag('busy');
  await project.reaches('S1', 'implementing');
  whileLive();
  await project.tidemill(['guide', 'S1', 'Use tabs', '--now']);
  const question = await project.ask(({ story }) => story === 'S2');
  await project.tidemill(['approve', (await project.ask(({ text }) => text === 'Pay the bill')).id]);
  await until('the review of what has landed', async () =>
    (await project.tidemill(['ledger'])).stdout.includes('Rename the zebra'),
  );
  await project.tidemill(['skip', 'S3', 'Not needed']);
  await project.tidemill(['pause']);
  await project.tidemill(['resume']);
  await project.tidemill(['answer', question.id, 'A semicolon']);
  await project.ended();

  project.configure({ steps: [], order: 'infer' });
  await project.tidemill(['revert', 'S2', 'Stream the zebras']);

  project.configure(SETTINGS);
  await project.run(1, '--story', 'S4');
}
