// Two homes, two clones and a bare remote. Which story goes where is up to the run, so agents act by where they are.
import fs from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { useCluster } from '../support/cluster.ts';
import { isAlive } from '../support/processes.ts';
import { type Options, type Project, stories, story } from '../support/project.ts';
import { until } from '../support/until.ts';

const cluster = useCluster();
const SHARED = { agent: { command: ['bash', 'agent.sh'] }, remote: 'team' };

/** The agent is a script of the repository, and `$away` says whether the guest's copy of it was started. */
function twoMachines(moves: Options['moves'], settings = {}) {
  const env = cluster.variables();
  const project = cluster.newHome().project({ backlog: stories(2), env, moves });
  const guest = cluster.newHome().project({ env });
  const script = `[ "$0" = '${guest.root}/agent.sh' ] && away=true || away=false\n. '${project.notes}/agent.sh'\n`;
  project.write({ 'agent.sh': script, 'shared.txt': 'first\n' });
  project.configure({ ...SHARED, ...settings });
  project.commit('Let other machines join');

  const remote = path.join(project.notes, 'remote.git');
  project.git('clone', '--quiet', '--bare', '.', remote);
  project.git('remote', 'add', 'team', remote);
  fs.rmSync(guest.root, { recursive: true });
  project.git('clone', '--quiet', remote, guest.root);
  const remoteRefs = () => project.git('ls-remote', '--refs', 'team').match(/refs\/.*/g);
  return { project, guest, remoteRefs };
}

async function join(guest: Project) {
  const worker = guest.start('worker');
  let said = '';
  worker.stderr.on('data', (chunk) => (said += chunk));
  await until('the worker to offer itself', () => said.includes('Taking stories'));
  return { worker };
}

async function travellerOf(project: Project) {
  await project.flag('away');
  return project.note('traveller')!.trim();
}

test('a worker on another machine takes a story, with the rules, commits and evidence that it needs', async () => {
  const { project, guest, remoteRefs } = twoMachines({
    '* implement 1': `
        if $away; then echo $story > "$NOTES/traveller"; raise away; wait_for overtaken; else wait_for away; fi
        echo "Printed by $story"; echo $story >> shared.txt
        reply ok Built "\\"notes\\":[\\"Learned by $story\\"]"`,
    '* resolve 1': '$away && printf "first\\nS1\\nS2\\n" > shared.txt',
  });
  await join(guest);
  expect((await guest.tidemill(['worker'], 2)).stderr).toContain('already runs');
  project.write({ 'unpushed.txt': 'Only here\n' });
  project.commit('What the remote does not have');
  const checks = ['test -e unpushed.txt && pwd >> "$NOTES/checked-in"'];
  project.configure({ ...SHARED, steps: ['plan', 'qa'], checks });

  const running = project.tidemill(['run']);
  const traveller = await travellerOf(project);
  await until('the other story to land', () => project.landed().length === 1);
  project.raise('overtaken');
  expect((await running).all).toContain('has joined the run');

  expect(project.landed()).toEqual([traveller === 'S1' ? 'S2' : 'S1', traveller]);
  expect(project.landedFile('shared.txt')).toBe('first\nS1\nS2\n');
  expect(project.note('checked-in')).toContain(guest.home.state);
  expect((await project.tidemill(['logs', traveller])).stdout).toContain(`Printed by ${traveller}`);
  expect(project.git('show', 'refs/tidemill/records:notes.json')).toContain(`Learned by ${traveller}`);
  expect(guest.git('status', '--porcelain', '--branch')).toBe('## main...origin/main\n');
  expect(remoteRefs()).toEqual(['refs/heads/main', expect.stringContaining('refs/tidemill/hosts/guests/')]);
});

test('the story of a lost machine goes on from its saved work, and that machine lands nothing when it returns', async () => {
  const { project, guest } = twoMachines(
    {
      '* implement 1':
        'if $away; then echo "Saved before the loss" > work.txt; else wait_for away; build; fi',
      '* qa 1': 'if $away; then reply question "Is it enough?"; else as_usual; fi',
      '* qa 2': String.raw`reply rejected No "\"criteria\":[{\"met\":false,\"evidence\":\"too little\"}]"`,
      '* implement 2': `
        echo $story > "$NOTES/traveller"; echo "Written by the lost machine" > work.txt
        raise away; wait_for never`,
      '* qa 3': '$away || { raise restarted; wait_for returned; as_usual; }',
    },
    { steps: ['qa'], asks: {}, timeouts: { host: '10s' } },
  );
  const { worker } = await join(guest);
  const running = project.tidemill(['run']);
  await until('the first QA', () => project.calls('qa').length);
  await project.tidemill(['answer', (await project.ask()).id, 'Mind the okapi']);
  const traveller = await travellerOf(project);
  worker.kill('SIGKILL');

  await project.flag('restarted');
  expect(project.prompt(traveller, 'qa', 3)).toContain('Mind the okapi');
  const orphan = await project.flag('away');
  expect(isAlive(orphan)).toBe(true);
  await join(guest);
  await until('its agent to be ended, and the work kept there', () =>
    guest.hasSaved('Written by the lost machine'),
  );
  expect(isAlive(orphan)).toBe(false);
  project.raise('returned');

  expect((await running).all).toContain(`${traveller} starts again from its saved work`);
  expect(project.landed().sort()).toEqual(['S1', 'S2']);
  expect(project.landedFile('work.txt')).toBe('Saved before the loss\n');
  expect(project.calls(`${traveller} implement`)).toHaveLength(2);
});

test('a worker joins a live run from a clone with no settings, and a stop brings its work home', async () => {
  const { project, guest } = twoMachines({
    'S1 implement 1': 'raise first; wait_for joined; build',
    '* implement 1': 'if $away; then echo "Half done elsewhere" > work.txt; raise away; fi; wait_for never',
  });
  project.configure({ ...SHARED, steps: [] });
  project.write({
    'BACKLOG.md': ['S2', 'S3'].map((id) => story(id, { Dependencies: 'S1' })).join('') + story('S1'),
  });
  guest.git('switch', '--quiet', '--create', 'other');
  guest.git('rm', '--quiet', 'tidemill.yaml');

  const running = project.run(3);
  await project.flag('first');
  await join(guest);
  project.raise('joined');
  const agent = await project.flag('away');
  expect((await project.status()).stories.flatMap(({ host }) => host ?? [])).toEqual([hostname()]);
  await project.tidemill(['stop', '--now']);
  await running;

  expect(isAlive(agent)).toBe(false);
  expect(project.hasSaved('Half done elsewhere')).toBe(true);
});
