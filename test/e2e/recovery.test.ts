import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { childId } from '../../src/domain/child-ids.ts';
import { projectOf, runsFolder } from '../../src/system/home-layout.ts';
import { testBothWays, testConfined } from '../support/both-ways.ts';
import { FAIL, standInBwrap } from '../support/broken-bwrap.ts';
import { useProjects } from '../support/home.ts';
import { folderOf, isAlive, markProcesses, serverOf, signal, workerOf } from '../support/processes.ts';
import { BRANCH, ids, type Project, stories, story } from '../support/project.ts';
import { arm } from '../support/traps.ts';
import { until } from '../support/until.ts';

const newProject = useProjects();

const HALF_DONE = 'echo "half of $story" >$story.half; raise $story; wait_for go; as_usual';
const gone = (...pids: number[]) => until('processes to end', () => !pids.some(isAlive));

/** Does what the Web UI's buttons do, to the run or to one of its workflows. */
async function fromTemporal(project: Project, verb: 'cancel' | 'terminate', owner?: string) {
  const where = projectOf(project.home.state, project.root, BRANCH);
  const [epoch] = fs.readdirSync(runsFolder(where));
  const id = owner ? childId(where.workflowId, epoch, owner) : where.workflowId;
  const { address } = (await project.status()).services.server;
  const options = { env: project.env, extendEnv: false };
  await execa('temporal', ['workflow', verb, '--address', address, '--workflow-id', id], options);
}

testBothWays(
  'two commands at once share one run, which sleeps, and after a reboot goes on from its files',
  async () => {
    const project = newProject({
      backlog: stories(3),
      settings: {
        attempts: 1,
        steps: ['qa'],
        checks: ['if [ -e src/S3.txt ] && mkdir "$NOTES/once"; then echo $$ >"$NOTES/S3"; sleep 600; fi'],
      },
      moves: { 'S1 implement 1': HALF_DONE, 'S2 qa 1': 'raise S2; wait_for go' },
    });
    const processes = markProcesses(project).list;
    await Promise.all([project.detach(), project.detach()]);
    await Promise.all(ids(3).map((id) => project.flag(id)));
    expect(fs.readdirSync(path.join(folderOf(project), 'runs'))).toHaveLength(1);

    const freeze = () => processes().filter(({ pid }) => signal(pid, 'SIGSTOP'));
    const asleep = freeze();
    // Longer than Temporal waits for a heartbeat.
    await sleep(6000);
    for (const { pid } of asleep) signal(pid, 'SIGCONT');
    await project.reaches('S1', 'implementing');
    await sleep(2000);
    expect(project.calls()).toHaveLength(4);

    for (const { pid } of freeze()) signal(pid);
    await gone(await project.flag('S1'));
    expect((await project.status()).run.state).toBe('interrupted');
    const { stories: rows } = await project.run();

    expect(rows).toMatchObject(ids(3).map(() => ({ state: 'landed', attempts: 1 })));
    expect(project.landedFile('S1.half')).toBe('half of S1\n');
    expect(project.prompt('S1', 'implement', 2)).toContain('cut short');
    expect(project.calls('implement')).toHaveLength(4);
  },
);

testBothWays('promise 9: no process outlives its job', async () => {
  const leave = `(trap '' TERM; exec sleep 600) & raise $story-deaf $!
    perl -MPOSIX -e 'setsid; exec "sleep", 600' & raise $story-escaped $!`;
  const project = newProject({
    backlog: story('S1') + story('S2', { Dependencies: 'S1' }) + story('S3', { Dependencies: 'S2' }),
    settings: { steps: [], timeouts: { agent: '6s' } },
    moves: {
      'S1 implement 1': `${leave}; as_usual`,
      'S2 implement 1': `${leave}; ${HALF_DONE}`,
      'S3 implement *': `${leave}; ${HALF_DONE}`,
    },
  });
  const childrenOf = (id: string) => Promise.all([project.flag(`${id}-deaf`), project.flag(`${id}-escaped`)]);
  const namesake = execa('sleep', ['600'], { reject: false });
  await project.detach();

  const timedOut = await project.flag('S2');
  signal(await workerOf(project));
  expect((await childrenOf('S1')).filter(isAlive)).toEqual([]);
  await gone(timedOut, ...(await childrenOf('S2')));

  const run = project.run(3);
  await project.flag('S3');
  await project.tidemill(['stop', '--now']);
  await run;
  expect([await project.flag('S3'), ...(await childrenOf('S3'))].filter(isAlive)).toEqual([]);
  expect(project.landedFile('S2.half')).toBe('half of S2\n');
  expect(project.hasSaved('half of S3')).toBe(true);
  expect(namesake.kill()).toBe(true);
});

testBothWays(
  'what is cancelled or terminated from Temporal ends its agents, frees its slots and saves its work',
  async () => {
    const project = newProject({
      backlog: stories(4),
      settings: { steps: [], concurrency: 2 },
      moves: { 'S[124] implement 1': HALF_DONE },
    });
    arm(project, ['after-move']);
    await project.detach();
    const agents = [await project.flag('S1'), await project.flag('S2')];
    await Promise.all([
      fromTemporal(project, 'cancel', 'story-S1'),
      fromTemporal(project, 'terminate', 'story-S2'),
    ]);
    await gone(...agents);

    await project.flag('after-move');
    await fromTemporal(project, 'terminate', 'merge-1');
    project.raise('after-move.over');
    await project.reaches('S3', 'landed');
    await fromTemporal(project, 'terminate', 'wave-1');

    const last = await project.flag('S4');
    await fromTemporal(project, 'terminate');
    await gone(last);
    await until('the work to be saved', () =>
      ['S1', 'S2', 'S4'].every((id) => project.hasSaved(`half of ${id}`)),
    );

    await project.run();
    expect(project.landed().sort()).toEqual(ids(4));
    expect(project.landedFile('S2.half')).toBe('half of S2\n');
  },
);

testBothWays(
  'a cancelled run saves its work, and with its home deleted the next one goes on from the refs',
  async () => {
    const project = newProject({
      backlog: story('S1') + story('S2', { Dependencies: 'S1' }),
      settings: { steps: [] },
      moves: { 'S2 implement 1': HALF_DONE },
    });
    const run = project.run(3);
    const agent = await project.flag('S2');
    expect(isAlive(agent)).toBe(true);
    await fromTemporal(project, 'cancel');
    await run;
    expect(isAlive(agent)).toBe(false);

    const services = [await workerOf(project), await serverOf(project.home)];
    fs.rmSync(project.home.state, { recursive: true, maxRetries: 5 });
    await project.run();
    await gone(...services);

    expect(project.landed()).toEqual(ids(2));
    expect(project.calls('S1')).toHaveLength(1);
    expect(project.landedFile('S2.half')).toBe('half of S2\n');
  },
);

testConfined('a sandbox that breaks during a run is put to a person, and costs no attempt', async () => {
  const noteWhere = 'readlink /proc/self/ns/pid >>"$NOTES/ran-in"';
  const project = newProject({
    backlog: stories(1),
    settings: { attempts: 1, steps: ['plan'], asks: {}, checks: [noteWhere] },
    moves: { '*': `${noteWhere}; raise $role; wait_for $role.over; as_usual` },
  });
  const bwrap = standInBwrap(markProcesses(project).bin);
  const run = project.run();

  // After the plan it fails an agent, and after that a check.
  for (const role of ['plan', 'implement']) {
    await project.flag(role);
    bwrap.breakAt('command', FAIL);
    project.raise(`${role}.over`);
    const ask = await project.ask();
    expect(ask).toMatchObject({ kind: 'machine', text: expect.stringContaining('bwrap: out of order') });
    bwrap.mend();
    await project.tidemill(['approve', ask.id]);
  }
  const { stories: rows, usage } = await run;

  expect(rows).toMatchObject([{ state: 'landed', attempts: 1 }]);
  expect([project.calls(), usage.calls]).toEqual([['S1 plan', 'S1 implement'], 2]);
  expect(project.note('ran-in')).not.toContain(fs.readlinkSync('/proc/self/ns/pid'));
});
