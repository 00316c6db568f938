import { stringify } from 'yaml';
import type { Detected } from './detect/index.ts';

export const DEFAULT_AGENT = 'claude';
export const EXAMPLE_BACKLOG_FILE = 'BACKLOG.md';

export const EXAMPLE_BACKLOG = `# Backlog

Each heading of the form \`ID — Title\` is a story, and becomes one commit. Replace this example with your own.

## DOC-1 — Explain how to run the tests

Add a short section to the README that tells a new contributor how to set the project up and run its tests.

- **Dependencies:** none
- **Paths:** README*
- **Status:** todo
- **Acceptance criteria:**
  - The README names the commands, and they are the ones that the project really uses
`;

/** A short, commented tidemill.yaml. */
export function starterSettings(detected: Detected): string {
  const { agents, backlogs, setup, copy } = detected;
  const [agent = DEFAULT_AGENT, ...otherAgents] = agents;
  const blocks = [
    ['# `tidemill doctor` checks this file. docs/settings.md in the tidemill package explains every key.'],
    [
      `# The coding agent.${otherAgents.length > 0 ? ` Also installed: ${otherAgents.join(', ')}.` : ''}`,
      `agent: ${agent}`,
    ],
    backlogLines(backlogs),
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
    [
      '# At any of these ceilings the run asks you before it goes on.',
      'budget: { usd: 20, calls: 200, time: 8h }',
    ],
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`;
}

function backlogLines(backlogs: string[]): string[] {
  if (backlogs.length <= 1) return [`backlog: ${scalar(backlogs[0] ?? EXAMPLE_BACKLOG_FILE)}`];
  return [
    '# Several files look like a backlog. Uncomment one.',
    ...backlogs.map((file) => `# backlog: ${scalar(file)}`),
  ];
}

function checkLines({ checks, hasTests, hookChecks }: Detected): string[] {
  const comment = hasTests
    ? 'A story lands only if these pass.'
    : 'No tests were found, so this only compiles.';
  const none = ["# No test command was found, so only an agent's QA judges a story. Add one.", 'checks: []'];
  const lines = checks.length > 0 ? listLines(comment, 'checks', checks) : none;
  if (hookChecks.length === 0) return lines;
  return [
    ...lines,
    "  # Your commit hooks run these, and Tidemill's commits run no hooks. Add those that pass today:",
    ...hookChecks.map((check) => `  # - ${scalar(check)}`),
  ];
}

function listLines(comment: string, key: string, items: string[]): string[] {
  return items.length > 0 ? [`# ${comment}`, `${key}:`, ...items.map((item) => `  - ${scalar(item)}`)] : [];
}

/** On one line, in quotes where YAML needs them. */
function scalar(value: string): string {
  return value.includes('\n') ? JSON.stringify(value) : stringify(value, { lineWidth: 0 }).trimEnd();
}
