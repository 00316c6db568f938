import { execa } from 'execa';
import path from 'node:path';
import { packageFile } from '../../src/system/package-files.ts';
import { useProjects } from '../support/home.ts';
import { need } from '../support/needs.ts';
import { type Project, stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

/** `tidemill run` in a terminal of its own tmux server. Its exit code stays on the screen. */
async function runInTerminal(project: Project, name: string, env = {}) {
  const socket = path.join(project.home.folder, name);
  const tmux = (...args: string[]) =>
    execa(need('tmux'), ['-u', '-f', '/dev/null', '-S', socket, ...args], {
      cwd: project.root,
      env: { ...project.env, ...env },
      extendEnv: false,
    });
  const command = [
    'sh',
    '-c',
    '"$0" "$1" run; echo "exit $?"; read -r line',
    process.execPath,
    packageFile('dist', 'tidemill.js'),
  ];
  await tmux('new-session', '-d', '-x', '120', '-y', '40', ...command);
  const screen = async (...flags: string[]) => (await tmux('capture-pane', '-p', ...flags)).stdout;
  const close = () => tmux('kill-server').catch(() => undefined);
  terminals.push(close);
  return {
    screen,
    close,
    press: (...keys: string[]) => tmux('send-keys', ...keys),
    shows: (pattern: RegExp) =>
      until(`the screen to show ${pattern}`, async () => pattern.test(await screen())),
  };
}

const terminals: (() => Promise<unknown>)[] = [];
afterEach(() => Promise.all(terminals.splice(0).map((close) => close())));

test('in a terminal, run shows a live table, takes answers in place, and Ctrl-C offers a choice', async () => {
  const project = newProject({
    backlog: stories(2),
    settings: { steps: [], asks: {} },
    moves: {
      'S1 implement 1': 'reply question "Comma or semicolon?"',
      'S2 implement 1': 'echo half > half.txt; echo "Reading the parser"; wait_for never',
    },
  });
  const first = await runInTerminal(project, 'first');
  await first.shows(
    /Comma or semicolon[^]*0 of 2 stories[^]*S1 +Build S1 +asking[^]*S2 +Build S2 +implementing.*Reading the parser[^]*\[a\] answer/,
  );
  expect(await first.screen('-e')).toContain('\u001b[33m');
  await first.press('a');
  await first.shows(/Which/);
  await first.press('1', 'Enter');
  await first.shows(/Your answer/);
  await first.press('A tab', 'Enter');
  await first.shows(/S1 +Build S1 +landed/);
  expect(project.prompt('S1', 'implement', 2)).toContain('A tab');
  await first.press('C-c');
  await first.shows(/\[d\] detach/);
  await first.press('d');
  await first.shows(/exit 0/);

  const closed = await runInTerminal(project, 'closed', { NO_COLOR: '1' });
  await closed.shows(/S2 +Build S2 +implementing/);
  expect(await closed.screen('-e')).not.toContain('\u001b[');
  await closed.close();

  const last = await runInTerminal(project, 'last');
  await last.shows(/Attaching[^]*running[^]*S2 +Build S2 +implementing/);
  await last.press('C-c');
  await last.shows(/\[n\] stop now/);
  await last.press('C-c');
  await last.shows(/exit 3/);
  expect(project.calls('S2')).toHaveLength(1);
  expect(project.hasSaved('half')).toBe(true);
});

test("in a terminal, an option's number answers its question, and a failed attempt stays on the screen", async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: [], asks: {} },
    moves: {
      'S1 implement 1': `reply question "How often?" '"options":["3 times","5 times"]'`,
      'S1 implement 2': 'reply ok "Nothing to do"',
    },
  });
  const terminal = await runInTerminal(project, 'options');
  await terminal.shows(/2\. 5 times[^]*\[a\] answer/);
  await terminal.press('a');
  await terminal.shows(/\[1-2\] that option +\[3\] answer/);
  await terminal.press('2', 'Enter');
  await terminal.shows(/S1 failed attempt 1: [^]*exit 0/);
  expect(project.prompt('S1', 'implement', 2)).toContain('answer: 5 times');
});
