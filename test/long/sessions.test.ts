import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { prepareCli } from '../support/agent-clis.ts';
import { useProjects } from '../support/home.ts';
import { startModelServer } from '../support/model-server.ts';
import { markProcesses, signal } from '../support/processes.ts';
import { stories } from '../support/project.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

function projectWith(claude, settings = {}) {
  const project = newProject({
    backlog: stories(1),
    settings: { agent: 'claude', steps: [], attempts: 1, asks: {}, ...settings },
  });
  // The pinned program goes first, ahead of any that this machine has.
  const PATH = [claude.env.PATH.split(path.delimiter)[0], project.env.PATH].join(path.delimiter);
  Object.assign(project.env, claude.env, { PATH });
  return project;
}

test('Claude Code gets over an expired login, a reboot and a full context, on one attempt', async () => {
  const model = await startModelServer([{ status: 401 }]);
  const claude = await prepareCli('claude', model.url);
  try {
    const project = projectWith(claude);
    const processes = markProcesses(project).list;
    expect((await project.tidemill(['run', '--detach'])).stderr).toMatch(/claude is billed/);

    const ask = await project.ask();
    expect(ask).toMatchObject({ kind: 'provider', text: expect.stringContaining('log in') });
    model.play([{ run: 'echo half > half.txt' }, { hang: true }]);
    await project.tidemill(['approve', ask.id]);
    await until('the first half', () => model.requests.length === 2);

    for (const { pid } of processes().filter(({ pid }) => signal(pid, 'SIGSTOP'))) signal(pid);
    model.play(({ text }) =>
      text.includes('echo half')
        ? { status: 400, message: 'prompt is too long: 1250000 tokens > 1000000 maximum' }
        : { reply: { outcome: 'ok', summary: 'Done' } },
    );
    const { stories: rows } = await project.run();

    expect(rows).toMatchObject([{ state: 'landed', attempts: 1 }]);
    expect(project.landedFile('half.txt')).toBe('half\n');
    const [resumed, fresh] = [model.requests[0], model.requests.at(-1)];
    expect([resumed.toolCalls, fresh.toolCalls]).toEqual([1, 0]);
    expect(fresh.text).toMatch(/You are implementing[^]*S1 is built[^]*cut short/);
  } finally {
    model.close();
    await claude.remove();
  }
});

test("a person reopens Claude Code's session in a takeover, and a revision goes on in it", async () => {
  const model = await startModelServer([{ run: 'echo half > half.txt' }, { hang: true }]);
  const claude = await prepareCli('claude', model.url);
  try {
    const project = projectWith(claude);
    await project.detach();
    await until('the first half', () => model.requests.length === 2);

    const { folder, command } = JSON.parse((await project.tidemill(['takeover', 'S1', '--json'])).stdout);
    model.play([{ say: 'I wrote half.txt' }]);
    await execa('sh', ['-c', `${command} --print 'How far are you?'`], {
      env: project.env,
      extendEnv: false,
      stdin: 'ignore',
    });
    expect(model.requests[0].text).toMatch(/echo half[^]*How far are you/);
    fs.appendFileSync(`${folder}/half.txt`, 'whole\n');
    await project.tidemill(['handback', 'S1']);
    await project.ended();

    model.play(({ text }) =>
      text.includes('echo zebra')
        ? { reply: { outcome: 'ok', summary: 'Done' } }
        : { run: 'echo zebra >> half.txt' },
    );
    await project.tidemill(['revise', 'S1', 'Add a striped animal']);
    expect(model.requests[0].text).toMatch(/How far are you[^]*Add a striped animal/);
    expect(project.landedFile('half.txt')).toBe('half\nwhole\nzebra\n');
  } finally {
    model.close();
    await claude.remove();
  }
});

test('a session is sent nothing twice, over two answers, a repair and a revision', async () => {
  const [ask, done] = ['question', 'ok'].map((outcome) => ({ reply: { outcome, summary: 'A bird?' } }));
  const writes = (word: string) => [{ run: `echo ${word} >> bird.txt` }, done];
  const model = await startModelServer([ask, ask, ...['bad', 'good', 'more'].flatMap(writes)]);
  const claude = await prepareCli('claude', model.url);
  try {
    const check =
      'if grep -q bad bird.txt && ! grep -q good bird.txt; then echo "$((6 * 7)) faults"; exit 1; fi';
    const project = projectWith(claude, { attempts: 2, checks: [check] });
    await project.detach();
    const first = await project.ask();
    await project.tidemill(['answer', first.id, 'A pelican']);
    const second = await project.ask(({ id }) => id !== first.id);
    await project.tidemill(['answer', second.id, 'A heron']);
    await project.ended();
    await project.tidemill(['revise', 'S1', 'Add a stork']);
    expect(project.landedFile('bird.txt')).toBe('bad\ngood\nmore\n');

    const conversation = model.requests.at(-1)!.text;
    const once = [
      'You are implementing',
      'Story S1',
      '1. S1 is built',
      'A pelican',
      'A heron',
      '42 faults',
      'is a revision',
    ];
    expect(once.filter((words) => conversation.split(words).length !== 2)).toEqual([]);
  } finally {
    model.close();
    await claude.remove();
  }
});
