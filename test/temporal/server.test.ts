import type { Client } from '@temporalio/client';
import { execa } from 'execa';
import { once } from 'node:events';
import fs from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { packageFile } from '../../src/system/package-files.ts';
import { connect, isSearchable } from '../../src/temporal/connection.ts';
import type { Server } from '../../src/temporal/server.ts';
import { alive } from '../jobs/support.ts';
import { signal } from '../support/processes.ts';
import { until } from '../support/until.ts';
import { offUsualPort } from '../support/usual-port.ts';
import { removeHomes, TestHome } from './support.ts';

const { stdout: temporal } = await execa('sh', [packageFile('temporal-dev.sh'), 'install']);

let home: TestHome;
let other: TestHome;
let started: Server[];

const operator = (server: Server, ...args: string[]) =>
  execa(temporal, ['operator', ...args, '--address', server.address], { env: home.env, extendEnv: false });

async function using<T>(server: Server, work: (client: Client) => Promise<T>) {
  const client = await connect(server);
  return work(client).finally(() => client.connection.close());
}

async function kill({ pid }: Server) {
  process.kill(pid!, 'SIGKILL');
  await until(() => !alive(pid!));
}

beforeAll(async () => {
  [home, other] = [new TestHome(), new TestHome()];
  started = await Promise.all([home, home, other].map((each) => each.call(['ensureServer'])));
  // With no address, a client would fall back on whatever listens on Temporal's default port.
  for (const server of started) expect(server).toHaveProperty('address');
});
afterAll(removeHomes);

test('commands that start together give one server for each home', async () => {
  const [first, second, third] = started;
  expect(first).toMatchObject({ pid: expect.any(Number), namespace: 'default' });
  expect([second, await home.call(['findServer'])]).toEqual([first, first]);
  expect(new Set([first.address, first.ui, third.address, third.ui]).size).toBe(4);
  expect((await fetch(third.ui!)).status).toBe(200);
});

test('a server has long retention and our search attributes', async () => {
  expect(await using(started[0], isSearchable)).toBe(true);
  await until(() => fs.existsSync(`${home.path}/server/temporal.db.prepared`));
  const { config } = await using(started[0], (client) =>
    client.workflowService.describeNamespace({ namespace: 'default' }),
  );
  expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(365 * 24 * 3600);
});

describe('an existing cluster', () => {
  const selects = (namespace: string) => ({ pid: null, address: started[0].address, namespace, ui: null });

  test('is selected by variables, and nothing is started', async () => {
    const client = new TestHome();
    await operator(started[0], 'namespace', 'create', '--namespace', 'team');
    const env = { TEMPORAL_ADDRESS: started[0].address, TEMPORAL_NAMESPACE: 'team', TEMPORAL_API_KEY: '' };
    expect(await client.call(['ensureServer'], env)).toEqual(selects('team'));
    expect(fs.readdirSync(client.path)).toEqual(['home.json']);
    expect(await using({ ...started[0], namespace: 'team' }, isSearchable)).toBe(false);
  });

  test('is selected by a profile', async () => {
    const client = new TestHome();
    fs.writeFileSync(client.env.TEMPORAL_CONFIG_FILE!, `[profile.work]\naddress = "${started[0].address}"\n`);
    expect(await client.call(['ensureServer'], { TEMPORAL_PROFILE: 'work' })).toEqual(selects('default'));
    expect((await client.call(['findServer'], { TEMPORAL_PROFILE: 'typo' })).refusal).toMatch(/typo/);
  });

  test('is refused without the namespace', async () => {
    const env = { TEMPORAL_ADDRESS: started[0].address, TEMPORAL_NAMESPACE: 'typo' };
    expect((await new TestHome().call(['ensureServer'], env)).refusal).toMatch(/no namespace "typo"/);
  });

  test('is refused when it does not answer', async () => {
    const mute = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(mute, 'listening');
    const address = `127.0.0.1:${(mute.address() as AddressInfo).port}`;
    const { refusal } = await new TestHome().call(['ensureServer'], { TEMPORAL_ADDRESS: address });
    mute.close();
    expect(refusal).toContain(`${address} cannot be reached`);
  });
});

test('a server that cannot start is refused with the end of its log', async () => {
  const broken = new TestHome();
  fs.mkdirSync(`${broken.path}/server/temporal.db`, { recursive: true });
  expect((await broken.call(['ensureServer'])).refusal).toMatch(/did not start[^]*database[^]*server\.log/);
});

test.each([
  ['cut short', (bytes: Buffer) => bytes.subarray(0, 100)],
  ['empty', () => ''],
  ['zeroed', (bytes: Buffer) => Buffer.alloc(bytes.length)],
])('a database that is %s is set aside, and the server starts', async (_, damage) => {
  const damaged = new TestHome();
  const database = `${damaged.path}/server/temporal.db`;
  const content = Buffer.from(damage(fs.readFileSync(`${home.path}/server/temporal.db`)));
  fs.mkdirSync(`${damaged.path}/server`, { recursive: true });
  fs.writeFileSync(database, content);
  const { stdout, stderr } = await damaged.start(['ensureServer']);
  expect(JSON.parse(stdout)).toHaveProperty('address');
  expect(stderr).toContain(`${database}, is damaged`);
  expect(fs.existsSync(/moved to (.+Z)\. /.exec(stderr)![1])).toBe(true);
  await damaged.call(['down']);
});

test.each(['starter', 'starter and the new server'])(
  'after kills of the server and its %s, it is back on its ports with its data',
  async (victims) => {
    const own = new TestHome();
    const before = await offUsualPort(() => own.call(['ensureServer']));
    await using(before, (client) => client.workflow.start('any', { workflowId: 'kept', taskQueue: 'none' }));
    await operator(before, 'search-attribute', 'remove', '--name', 'TidemillStory', '--yes');
    await kill(before);
    expect(await own.call(['findServer'])).toBeNull();

    const starter = own.start(['ensureServer']);
    const successor = await until(() => {
      const { pid } = JSON.parse(fs.readFileSync(`${own.path}/server/server.json`, 'utf8')).identity;
      return pid !== before.pid && pid;
    });
    starter.kill('SIGKILL');
    if (victims !== 'starter') signal(successor);
    const after = await own.call(['ensureServer']);
    expect(after).toEqual({ ...before, pid: expect.any(Number) });
    const { status } = await using(after, (client) => client.workflow.getHandle('kept').describe());
    expect(status.name).toBe('RUNNING');
    await until(() => using(after, isSearchable));
    await own.call(['down']);
  },
);

test("down ends this home's server only, and deleting a home ends its own", async () => {
  const [own, others] = await Promise.all([home, other].map((each) => each.call(['findServer'])));
  await home.call(['down']);
  expect([alive(own.pid), alive(others.pid)]).toEqual([false, true]);
  fs.rmSync(other.path, { recursive: true, maxRetries: 5 });
  await until(() => !alive(others.pid));
});
