// A Temporal server that Tidemill did not start: another namespace, and none of our search attributes.
import { execa } from 'execa';
import { ANY_PORTS, freePorts } from '../../src/temporal/ports.ts';
import { Home, keepHistories } from './home.ts';
import { until } from './until.ts';

export const NAMESPACE = 'team';
const THIS_HOST = { address: '127.0.0.1', launcher: [] as string[] };

/** Gives a test file one such server, and homes to use with it, which are removed after each test. */
export function useCluster({ takesUpdates = true, host = () => THIS_HOST } = {}) {
  const owner = new Home();
  const homes: Home[] = [];
  let server: ReturnType<typeof start>;
  const start = (...args: string[]) => {
    const [program, ...words] = [...host().launcher, 'temporal', ...args];
    return execa(program, words, { env: owner.env, extendEnv: false, reject: false });
  };
  const cluster = {
    address: '',
    variables: () => ({ TEMPORAL_ADDRESS: cluster.address, TEMPORAL_NAMESPACE: NAMESPACE }),
    temporal: (...args: string[]) => start(...args, '--address', cluster.address, '--namespace', NAMESPACE),
    newHome() {
      homes.push(new Home());
      return homes.at(-1)!;
    },
  };

  beforeAll(async () => {
    const { grpc } = await freePorts(ANY_PORTS);
    cluster.address = `${host().address}:${grpc}`;
    server = start(
      'server',
      'start-dev',
      '--headless',
      // Given any other single address, the server does not find its own services.
      `--ip=${host() === THIS_HOST ? THIS_HOST.address : '0.0.0.0'}`,
      `--port=${grpc}`,
      `--namespace=${NAMESPACE}`,
      `--dynamic-config-value=frontend.enableUpdateWorkflowExecution=${takesUpdates}`,
    );
    await until('the cluster', async () => !(await cluster.temporal('workflow', 'count')).failed);
  });
  afterEach(async () => {
    for (const home of homes.splice(0)) {
      await Promise.all(home.projects.map((project) => project.leave()));
      await home.remove();
    }
    await keepHistories(cluster.address, NAMESPACE);
  });
  afterAll(async () => {
    server?.kill('SIGKILL');
    await Promise.all([server, owner.remove()]);
  });
  return cluster;
}
