import path from 'node:path';
import { stringify } from 'yaml';
import { oneLine } from '../domain/text.ts';
import { PUBLIC_REGISTRIES } from '../jobs/sandbox/package-managers.ts';
import { COMMIT_MESSAGE_IN_STYLE } from './detect/commit-convention.ts';
import type { Detected } from './detect/index.ts';

export const DEFAULT_AGENT = 'claude';

/** A check reaches no registry by itself, and these programs have no separate step for their downloads. */
const DOWNLOADS: [RegExp, string[]][] = [
  [/\b(mvnw?|gradlew?)\b/, PUBLIC_REGISTRIES.maven],
  [/\bgradlew?\b/, PUBLIC_REGISTRIES.gradle],
  [/\b(tox|nox|hatch|uvx)\b/, PUBLIC_REGISTRIES.python],
];

export const EXAMPLE_BACKLOG = `# Backlog

<!-- Each heading of the form \`ID — Title\` is a story, and becomes one commit. Replace this example with your own.
What you write above the first story, outside a comment, goes to every agent. -->

## DOC-1 — Explain how to run the tests

Add a short section to the README that tells a new contributor how to set the project up and run its tests.

- **Dependencies:** none
- **Paths:** README*
- **Status:** todo
- **Acceptance criteria:**
  - The README names the commands, and they are the ones that the project really uses
`;

export function exampleBacklogFile({ folder }: Detected): string {
  return path.posix.join(folder, 'BACKLOG.md');
}

/** A short, commented tidemill.yaml. */
export function starterSettings(detected: Detected, isConfined = false): string {
  const { agents, setup, copy } = detected;
  const [agent = DEFAULT_AGENT, ...otherAgents] = agents;
  const blocks = [
    ['# `tidemill doctor` checks this file. docs/settings.md in the tidemill package explains every key.'],
    [
      `# The coding agent.${otherAgents.length > 0 ? ` Also installed: ${otherAgents.join(', ')}.` : ''}`,
      `agent: ${agent}`,
    ],
    backlogLines(detected),
    listLines(
      'Makes a fresh worktree usable. It reruns when a manifest or lockfile changes.',
      'setup',
      setup,
    ),
    listLines(
      'Ignored files that worktrees need. Agents can read them; they are never committed.',
      'copy',
      copy,
    ),
    checkLines(detected),
    formatterLines(detected),
    isConfined ? sandboxLines(detected) : [],
    [
      "# The implementer writes each commit's subject, in the style of your log.",
      `commitMessage: ${scalar(COMMIT_MESSAGE_IN_STYLE)}`,
    ],
    [
      '# Stories that plan to change one file work at once. `take-turns` is slower, and saves the calls for conflicts.',
      'overlap: allow',
    ],
    [
      '# At any of these ceilings the run asks you before it goes on.',
      'budget: { usd: 20, calls: 200, time: 8h }',
    ],
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`;
}

function backlogLines(detected: Detected): string[] {
  const { backlogs } = detected;
  if (backlogs.length <= 1) return [`backlog: ${scalar(backlogs[0] ?? exampleBacklogFile(detected))}`];
  return [
    '# Several files look like a backlog. Uncomment one.',
    ...backlogs.map((file) => `# backlog: ${scalar(file)}`),
  ];
}

function checkLines({ checks, forFiles, hasTests, ciChecks, hookChecks }: Detected): string[] {
  const fromCi = ciChecks.filter(({ doubt }) => !doubt);
  const own = checks.flatMap((check) => {
    const some = forFiles[check];
    return some
      ? [`  - run: ${scalar(check)}`, `    forFiles: ${scalar(some)} # runs only some test files`]
      : [`  - ${scalar(check)}`];
  });
  // Tests may need what CI builds.
  const entries = [
    ...fromCi.map(({ run, source }) => `  - ${scalar(run)} # from ${oneLine(source)}`),
    ...own,
  ];
  const comment = hasTests
    ? 'A story lands only if these pass.'
    : 'No tests were found, so none of these runs any.';
  const none = ["# No test command was found, so only an agent's QA judges a story. Add one.", 'checks: []'];
  return [
    ...(entries.length > 0 ? [`# ${comment}`, 'checks:', ...entries] : none),
    ...suggestions(
      'CI also runs these. Add those that work here:',
      ciChecks.flatMap(({ run, source, doubt }) =>
        doubt ? `${scalar(run)} # from ${oneLine(`${source}; ${doubt}`)}` : [],
      ),
    ),
    ...suggestions(
      "Your commit hooks run these, and Tidemill's commits run no hooks. Add those that pass today:",
      hookChecks.map(scalar),
    ),
  ];
}

function sandboxLines({ checks, ciChecks }: Detected): string[] {
  const commands = [...checks, ...ciChecks.flatMap(({ run, doubt }) => (doubt ? [] : run))].join('\n');
  const hosts = new Set(DOWNLOADS.flatMap(([program, from]) => (program.test(commands) ? from : [])));
  return [
    '# Keeps agents, set-up and checks from your files and your network. `tidemill doctor` explains it.',
    ...(hosts.size > 0
      ? ['sandbox:', `  network: [${[...hosts].join(', ')}] # the checks download from these`]
      : ['sandbox: true']),
  ];
}

function suggestions(comment: string, entries: string[]): string[] {
  return entries.length > 0 ? [`  # ${comment}`, ...entries.map((entry) => `  # - ${entry}`)] : [];
}

function formatterLines({ formatters }: Detected): string[] {
  if (formatters.length === 0) return [];
  return [
    '# Formats the files that a story has changed, and no others, before the checks see them.',
    'hooks:',
    '  after-agent:',
    ...formatters.flatMap(({ run, files }) => [`    - run: ${scalar(run)}`, `      files: ${scalar(files)}`]),
  ];
}

function listLines(comment: string, key: string, items: string[]): string[] {
  return items.length > 0 ? [`# ${comment}`, `${key}:`, ...items.map((item) => `  - ${scalar(item)}`)] : [];
}

/** On one line, in quotes where YAML needs them. */
function scalar(value: string): string {
  return value.includes('\n') ? JSON.stringify(value) : stringify(value, { lineWidth: 0 }).trimEnd();
}
