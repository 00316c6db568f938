import path from 'node:path';
import { stringify } from 'yaml';
import type { Detected } from './detect/index.ts';

export const DEFAULT_AGENT = 'claude';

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
export function starterSettings(detected: Detected): string {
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
    conventionLines(detected),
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

function checkLines({ checks, forFiles, hasTests, hookChecks }: Detected): string[] {
  const comment = hasTests
    ? 'A story lands only if these pass.'
    : 'No tests were found, so this only compiles.';
  const none = ["# No test command was found, so only an agent's QA judges a story. Add one.", 'checks: []'];
  const entries = checks.flatMap((check) => {
    const some = forFiles[check];
    return some
      ? [`  - run: ${scalar(check)}`, `    forFiles: ${scalar(some)} # runs only some test files`]
      : [`  - ${scalar(check)}`];
  });
  const lines = checks.length > 0 ? [`# ${comment}`, 'checks:', ...entries] : none;
  if (hookChecks.length === 0) return lines;
  return [
    ...lines,
    "  # Your commit hooks run these, and Tidemill's commits run no hooks. Add those that pass today:",
    ...hookChecks.map((check) => `  # - ${scalar(check)}`),
  ];
}

function conventionLines({ convention }: Detected): string[] {
  if (!convention) return [];
  return [
    `# ${convention.evidence}. Adapt this, and uncomment it.`,
    `# commitMessage: ${scalar(convention.template)}`,
  ];
}

function listLines(comment: string, key: string, items: string[]): string[] {
  return items.length > 0 ? [`# ${comment}`, `${key}:`, ...items.map((item) => `  - ${scalar(item)}`)] : [];
}

/** On one line, in quotes where YAML needs them. */
function scalar(value: string): string {
  return value.includes('\n') ? JSON.stringify(value) : stringify(value, { lineWidth: 0 }).trimEnd();
}
