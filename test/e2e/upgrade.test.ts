import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { isAlive, signal } from '../support/processes.ts';
import { CLI, ids, type Options, stories, story } from '../support/project.ts';
import { buildRelease, RELEASES } from '../support/releases.ts';
import { until } from '../support/until.ts';

async function commandOf(pid: number) {
  if (process.platform === 'linux') return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  return (await execa('ps', ['-ww', '-o', 'args=', '-p', String(pid)])).stdout;
}

const workerBeside = (cli: string) => path.join(path.dirname(cli), 'worker.js');

describe.each(RELEASES.filter(({ commit }) => commit))('a live run of release $name', (release) => {
  const newProject = useProjects();
  let released: string;
  beforeAll(async () => void (released = await buildRelease(release)), 900_000);

  /** S1 has landed, S2 asks, S3's agent is at work, and S4 waits for S3. Later commands are today's. */
  async function liveRun({ backlog = '', moves }: Options = {}) {
    const project = newProject({
      backlog: stories(3) + story('S4', { Dependencies: 'S3' }) + backlog,
      settings: { asks: {}, attempts: 1 },
      moves: {
        'S2 implement 1': 'reply question "Comma or semicolon?"',
        'S3 implement 1': 'echo half > half.txt; raise busy; wait_for go; as_usual',
        ...moves,
      },
    });
    project.cli = released;
    await project.detach();
    const agent = await project.flag('busy');
    const ask = await project.ask();
    await project.reaches('S1', 'landed');
    const before = await project.status();
    project.cli = CLI;
    return { project, agent, ask, before };
  }

  const essentials = ({ run, stories: rows, asks }) => ({
    run: { epoch: run.epoch, state: run.state },
    stories: rows.map(({ id, title, state, attempts, commit }) => ({ id, title, state, attempts, commit })),
    asks,
  });

  test("goes on under today's worker and server", async () => {
    const { project, agent, ask, before } = await liveRun();
    const services = [before.services.worker.pid, before.services.server.pid];
    expect(await commandOf(services[0])).toContain(workerBeside(released));
    expect(services.map((pid) => signal(pid))).toEqual([true, true]);
    await until("the release's worker and server to end", () => !services.some(isAlive));

    await project.detach();
    const after = await project.status();
    expect(await commandOf(after.services.worker.pid)).toContain(workerBeside(CLI));
    expect(essentials(after)).toMatchObject(essentials(before));
    await project.tidemill(['answer', ask.id, 'A semicolon']);
    await project.reaches('S2', 'landed');
    expect(isAlive(agent)).toBe(true);
    project.raise('go');

    expect((await project.ended()).run).toMatchObject({ epoch: before.run.epoch, exitCode: 0 });
    expect(project.landed()).toEqual(ids(4));
    expect(project.landedFile('half.txt')).toBe('half\n');
    expect(project.prompt('S2', 'implement', 2)).toContain('A semicolon');
    for (const id of ['S1', 'S3', 'S4'])
      expect(project.calls(id)).toEqual([`${id} plan`, `${id} implement`, `${id} qa`]);
  });

  test("is steered by today's CLI while the release's worker runs", async () => {
    const { project, ask, before } = await liveRun({ backlog: story('S5', { Dependencies: 'S3' }) });
    const state = (wanted: string) =>
      until(`the run to be ${wanted}`, async () => (await project.status()).run.state === wanted);
    await project.detach();
    expect(essentials(await project.status())).toMatchObject(essentials(before));

    await project.tidemill(['pause']);
    await state('paused');
    await project.tidemill(['answer', ask.id, 'A semicolon']);
    await project.tidemill(['guide', 'S4', 'Use tabs']);
    await project.tidemill(['skip', 'S5', 'Not needed']);
    await project.reaches('S5', 'skipped');
    expect(project.calls('S2 implement')).toHaveLength(1);
    await project.tidemill(['resume']);
    await state('running');
    await project.reaches('S2', 'landed');

    const { worker } = (await project.status()).services;
    expect(worker.pid).toBe(before.services.worker.pid);
    expect(await commandOf(worker.pid)).toContain(workerBeside(released));
    project.raise('go');

    expect((await project.ended()).run).toMatchObject({ epoch: before.run.epoch, state: 'finished' });
    expect(project.landed()).toEqual(ids(4));
    expect(project.prompt('S2', 'implement', 2)).toContain('A semicolon');
    expect(project.prompt('S4', 'plan')).toContain('Use tabs');
    expect(project.calls('S3 implement')).toHaveLength(1);
    expect(project.calls('S5')).toEqual([]);
  });
});
