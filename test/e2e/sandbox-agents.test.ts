// The real CLIs inside the sandbox, through the built CLI.
import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { prepareCli } from '../support/agent-clis.ts';
import { useProjects } from '../support/home.ts';
import { type ModelRequest, type Script, startModelServer, type Step } from '../support/model-server.ts';
import { need } from '../support/needs.ts';
import { type Options, story } from '../support/project.ts';

const newProject = useProjects();
beforeAll(() => void need('bwrap'));
const OK = {
  ...{ outcome: 'ok', summary: 'Greet', paths: ['greeting.txt'], findings: [] },
  criteria: [{ met: true, evidence: 'greeting.txt', probe: '' }],
};
const LOGINS = ['.claude/.credentials.json', '.codex/auth.json'];

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});

async function confinedProject(name: 'claude' | 'codex', script: Script, settings: Options['settings']) {
  const model = await startModelServer(script);
  const cli = await prepareCli(name, model.url);
  cleanUps.push(model.close, cli.remove);
  const project = newProject({ backlog: story('S1'), settings: { agent: name, sandbox: true, ...settings } });
  // The pinned program goes first, ahead of any that this machine has.
  const PATH = [cli.env.PATH.split(path.delimiter)[0], project.env.PATH].join(path.delimiter);
  Object.assign(project.env, cli.env, { PATH });
  for (const file of LOGINS.map((login) => path.join(cli.env.HOME, login))) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, '{}');
  }
  return { project, model };
}

/** Its first try is wrong, and it mends that only if it finds the try in its session. */
function repairingModel({ text, toolCalls }: ModelRequest): Step {
  if (!text.includes('You are implementing')) return { reply: OK };
  if (toolCalls === 0) return { run: 'echo goodbye > greeting.txt' };
  if (text.includes('It says goodbye') && !text.includes('echo hello'))
    return { run: 'echo hello > greeting.txt' };
  return { reply: OK };
}

test.each(['claude', 'codex'] as const)(
  '%s lands a story after a repair in its session, with nothing refused and no login for the checks',
  async (name) => {
    const checks = [
      'test ! -e greeting.txt || grep -q hello greeting.txt || { echo "It says $(cat greeting.txt)"; exit 1; }',
      ...LOGINS.map((login) => `test ! -e ~/${login}`),
    ];
    const { project } = await confinedProject(name, repairingModel, { checks });
    const { stories: rows } = await project.run();

    expect(rows).toMatchObject([{ state: 'landed', attempts: 2 }]);
    expect(project.landedFile('greeting.txt')).toBe('hello\n');
    const { stdout: report } = await project.tidemill(['report']);
    expect(report).toContain('Sandbox: on');
    expect(report).not.toContain('The sandbox refused');
  },
);

test("`takeover` gives a command that reopens the session in the user's own CLI", async () => {
  const { project, model } = await confinedProject('claude', repairingModel, {
    steps: [],
    attempts: 1,
    checks: ['test ! -e greeting.txt'],
  });
  await project.run(1);
  const { command } = JSON.parse((await project.tidemill(['takeover', 'S1', '--json'])).stdout);

  model.play([{ say: 'Going on' }]);
  const options = { env: project.env, extendEnv: false, stdin: 'ignore' } as const;
  await execa('sh', ['-c', `${command} --print 'Go on'`], options);
  expect(model.requests[0].text).toContain('echo goodbye');
});
