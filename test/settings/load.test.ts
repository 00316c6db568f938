import fc from 'fast-check';
import { agentsOf, readSettings } from '../../src/settings/index.ts';
import { loadSettings } from '../support/settings.ts';
import { folderWith, refusalOf, write } from './test-checkout.ts';

const MINIMAL = 'agent: claude\nchecks: [npm test]\n';
const load = (content: string | Buffer) => loadSettings(folderWith({ 'tidemill.yaml': content }));
const loadMore = (more: string) => load(MINIMAL + more);
const named = (use: string, more = {}) => ({ use, args: [], env: [], ...more });

test('two keys are enough, and the rest have defaults', async () => {
  expect(await load(MINIMAL)).toMatchObject({
    agent: named('claude'),
    checks: [{ run: 'npm test', paths: [], timeout: 1_200_000, retries: 1, exclusive: false, artefacts: [] }],
    steps: ['plan', 'qa', 'review'],
    concurrency: 4,
    checkConcurrency: 4,
    overlap: 'take-turns',
    waveSize: 8,
    attempts: 4,
    limits: { planRounds: 2, bounces: 5, fixRounds: 3, splits: 0, fileBytes: 5 << 20, notesBytes: 8192 },
    timeouts: { agent: 3_600_000, setup: 1_800_000, hook: 600_000, outage: 3_600_000 },
    budget: { story: {} },
    hooks: { 'before-merge': [] },
    commitMessage: '{title}\n\n{summary}',
    sweep: 'never',
  });
});

test.each([
  ['setup: true', { setup: [{ run: 'true' }] }],
  ['waveChecks: [true, { run: x, exclusive: yes }]', { waveChecks: [{ run: 'true' }, { exclusive: true }] }],
  ['base: 1.10', { base: '1.10' }],
  ['steps: Plan, QA', { steps: ['plan', 'qa'] }],
  ['setup:\nsteps:\nbudget:', { setup: [], steps: ['plan', 'qa', 'review'], budget: { story: {} } }],
  ['concurrency: "2"', { concurrency: 2, checkConcurrency: 2 }],
  ['asks: { timeout: 0 }', { asks: { timeout: 0 } }],
  ['timeouts: { check: 1h 30m }', { checks: [{ timeout: 5_400_000 }] }],
  ['limits: { fileBytes: 1.5mb, logBytes: 4096 }', { limits: { fileBytes: 1_572_864, logBytes: 4096 } }],
  ['budget: { usd: $2.5, story: { tokens: 1_000 } }', { budget: { usd: 2.5, story: { tokens: 1000 } } }],
  ['prices: { m: { input: 2, output: 8 } }', { prices: { m: { cacheRead: 0.2, cacheWrite: 2 } } }],
  [`fallback: { command: my-agent --say "a b" }`, { fallback: { command: ['my-agent', '--say', 'a b'] } }],
  ['fallback: &c { use: codex }\nstronger: { <<: *c, model: m }', { stronger: { use: 'codex', model: 'm' } }],
])('reads %j as it is meant', async (more, expected) => {
  expect(await loadMore(more)).toMatchObject(expected);
});

test('an agent that names no program inherits from the main one', async () => {
  const settings = await load(`
agent: { use: claude, model: small, env: KEY }
checks: x
stronger: { model: big }
roles: { plan: codex, qa: [{ effort: high }, codex, { command: [judge] }] }
stages:
  - { name: docs, kind: write, prompt: d.md }
  - { name: safety, kind: judge, prompt: s.md, agent: { panel: [codex, pi, claude], join: majority, confirm: {} } }
`);
  const main = named('claude', { model: 'small', env: ['KEY'] });
  expect(settings.stronger).toEqual({ ...main, model: 'big' });
  expect(settings.roles).toEqual({
    plan: { members: [named('codex')], quorum: 1 },
    qa: {
      members: [{ ...main, effort: 'high' }, named('codex'), named('command', { command: ['judge'] })],
      quorum: 3,
    },
  });
  expect(settings.stages).toMatchObject([
    { panel: { members: [main] } },
    { panel: { quorum: 2, confirm: main } },
  ]);
  expect(agentsOf(settings)).toHaveLength(7);
});

test('a notifier is known by its shape', async () => {
  const urls = 'https://hooks.slack.com/x, https://ntfy.sh/x, https://example.com/slack, $SLACK_URL';
  const { notify } = await loadMore(
    `notify: [${urls}, { webhook: $HOOK, format: ntfy }, say hi, { command: ring }]`,
  );
  const kinds = notify.map((one) => (one.kind === 'webhook' ? one.format : one.run));
  expect(kinds).toEqual(['slack', 'ntfy', 'json', 'slack', 'ntfy', 'say hi', 'ring']);
});

describe('a file as people save it', () => {
  const clean = 'agent:\n  use: claude\nchecks:\n  - run: npm test\n    retries: 2\n';
  const json = '{\n\t"agent": "claude", // mine\n\t"checks": [{"run": "npm test", "retries": 2},],\n}';
  test.each([
    ['a BOM and CRLF', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
    ['tabs', clean.replaceAll('  ', '\t')],
    ['tabs for every four spaces', clean.replaceAll('    ', '\t')],
    ['non-breaking spaces', clean.replaceAll(' ', '\u00a0')],
    ['the fence of a Markdown page', `\`\`\`yaml\n${clean}\`\`\`\n`],
    ['JSON with a comment and trailing commas', json],
  ])('reads the same with %s', async (_, content) => {
    expect(await load(content)).toEqual(await load(clean));
  });
});

test.each(
  [
    ['concurency: 2', /yaml:3: Unknown key "concurency"\.\n {2}Did you mean "concurrency"\?/],
    ['wave_size: 2', /Did you mean "waveSize"/],
    [
      'roles:\n  qa:\n    panel: [claude]\n    jion: 1',
      /yaml:6: Unknown key "jion" in roles\.qa\.\n.*"join"/,
    ],
    ['roles:\n  qa: { modle: x }', /yaml:4: .*"modle".*\n.*"model"/],
    ['roles: { implement: [claude, codex] }', /roles\.implement must be .*, not a list/],
    ['roles: { qa: { panel: [claude], join: 2 } }', /needs 2 votes from a panel of 1/],
    ['roles: { qa: { panel: [claude], join: most } }', /join must be all, majority or a number of votes/],
    ['fallback: codx', /fallback must be one of .*, not "codx"\.\n.*Did you mean "codex"/],
    ['fallback: { command: a | b }', /no shell reads it/],
    ['fallback: { env: [KEY=hunter2] }', /without a value, not "KEY=…"/],
    ['concurrency: 0', /concurrency must be a whole number, 1 or more, not "0"/],
    ['attempts: many', /attempts must be a whole number/],
    ['timeouts: { agent: 30 }', /timeouts\.agent must be a duration with its unit/],
    ['timeouts: { agent: 1h 5 bananas }', /must be a duration/],
    ['timeouts: { check: 0s }', /above 0 and at most 24d/],
    ['asks: { timeout: -1h }', /must be a duration/],
    ['budget: 20', /budget must be a mapping with keys such as usd/],
    ['setup:\n  - a\n  - { inputs: [x] }', /yaml:5: setup\[1\]\.run is missing/],
    ['setup:\n  - [ -f x ]', /yaml:4: setup\[0\] must be a shell command, not a list\.\n.*quotes/],
    ['setup:\n  - echo done: yes', /yaml:4: .*\n.*put it in quotes/],
    ['setup:\n  - ! grep TODO', /yaml:4: YAML reads ! as a tag/],
    ['protect:\n  - *.sql', /yaml:4: YAML reads \*\.sql as an alias/],
    ['copy: [../.env]', /inside the repository/],
    ['commitMessage: "{titel}"', /must be a template over/],
    ['notify: { webhook: example.com }', /webhook must be an http/],
    ['stages: [{ name: qa, kind: judge, prompt: p }]', /already called "qa"/],
    ['stages: [{ name: a, kind: write, prompt: p, agent: [claude, codex] }]', /only judges can be a panel/],
    ['agent: codex', /yaml:3: This key is set twice/],
    ['setup: [a', /yaml:3: This is not valid YAML/],
    [`setup: ${'['.repeat(20_000)}`, /nested too deeply/],
    [`setup:\n  ${'a: '.repeat(5000)}\nlimits: 1`, /nested too deeply/],
    [`setup: [&a x, &b [${'*a,'.repeat(20)}], [${'*b,'.repeat(20)}]]`, /at most 100 aliases/],
    ['setup: &loop [*loop]', /setup\[0\] must be a shell command/],
    [`# ${'x'.repeat(200_000)}`, /limit of 100 KB/],
  ].map(([more, message]) => ({ name: String(more).slice(0, 60), more, message })),
)('refuses $name', async ({ more, message }) => {
  expect(await refusalOf(loadMore(more))).toMatch(message);
});

test('all faults come at once, in the order of their lines', async () => {
  const root = folderWith({
    'tidemill.yaml': 'agent: { model: m }\nchecks: []\nsteps: []\nattemps: 1\nsweep: 2\n',
  });
  expect((await readSettings(root)).faults.map(({ line }) => line)).toEqual([1, 2, 4, 5]);
});

test('an empty file lacks both required keys, and a missing one names init', async () => {
  expect(await refusalOf(load('# nothing\n'))).toMatch(/agent is missing[^]*checks is missing/);
  expect(await refusalOf(loadSettings(folderWith({ 'tidemill.yml': '' })))).toMatch(
    /Rename tidemill\.yml.*tidemill init/,
  );
});

test('any value under any key gives settings or faults, never a crash', async () => {
  const root = folderWith();
  const keys = [...Object.keys(await load(MINIMAL)), '__proto__', 'constructor'];
  const inner = fc.constantFrom('run', 'use', 'panel', 'qa', 'join', 'command', 'story', 'toString');
  const value = fc.anything({
    key: inner,
    maxDepth: 3,
    values: [fc.constantFrom('claude', '', null, 1, '1h')],
  });
  const property = fc.asyncProperty(fc.constantFrom(...keys), value, async (key, held) => {
    write(root, { 'tidemill.yaml': JSON.stringify({ agent: 'claude', checks: 'x', [key]: held }) });
    const { settings, faults } = await readSettings(root);
    expect(settings !== undefined || faults.length > 0).toBe(true);
    expect(JSON.stringify(faults)).not.toMatch(/Invalid|undefined/);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test('the basics are the sound keys of a faulty file, and defaults for a broken one', async () => {
  const basics = async (content: string) =>
    (await readSettings(folderWith({ 'tidemill.yaml': content }))).basics;
  const sound = await basics('base: dev\nwaveSize: 3\norder: Any\nbranch: [x]\noops: 1');
  expect(sound).toMatchObject({ base: 'dev', waveSize: 3, order: 'any' });
  expect(sound.branch).toBeUndefined();
  expect(await basics('base: [dev')).toEqual({ waveSize: 8 });
});

describe('sandbox', () => {
  const read = (lines: string) =>
    readSettings(folderWith({ 'tidemill.yaml': `agent: claude\nchecks: [npm test]\n${lines}\n` }));
  const nothing = { read: [], write: [], network: [], env: [] };

  test.each([
    ['', undefined],
    ['sandbox: off', undefined],
    ['sandbox: True', nothing],
    ['sandbox: {}', nothing],
    ['sandbox:\n  # network: open', nothing],
    ['sandbox: { network: open, read: ~/.npmrc }', { ...nothing, network: ['open'], read: ['~/.npmrc'] }],
    ['sandbox:\n  network: a.example, 127.0.0.1:80', { ...nothing, network: ['a.example', '127.0.0.1:80'] }],
  ])('%j is read', async (lines, sandbox) => {
    const { settings, faults } = await read(lines);
    expect([faults, settings.sandbox]).toEqual([[], sandbox]);
  });

  test.each([
    ['sandbox: maybe', 'true or false'],
    ['sandbox: { networks: [a.example] }', 'Did you mean "network"?'],
    ['sandbox: { network: [https://a.example/] }', 'HOST or HOST:PORT'],
    ['sandbox: { network: [5432] }', '127.0.0.1:5432'],
    ['sandbox: { network: [localhost] }', 'with its port'],
    ['sandbox: { network: false }', 'HOST or HOST:PORT'],
    ['sandbox: { read: [~/*.pem] }', 'with no *'],
    ['sandbox: { write: [$HOME/out] }', 'with no * or $'],
    ['sandbox: { write: [~ada/out] }', 'a path from /, ~/'],
    ["sandbox: { network: ['*example.com'] }", '*.example.com'],
    ['sandbox: [read]', 'or a mapping'],
    ['setup: [{ run: ls, sandbox: true }]', 'only the top-level key'],
  ])('%j is refused', async (lines, said) => {
    expect(JSON.stringify((await read(lines)).faults)).toContain(JSON.stringify(said).slice(1, -1));
  });
});
