import fs from 'node:fs';
import path from 'node:path';
import { useCluster } from '../support/cluster.ts';
import { type Options, story } from '../support/project.ts';
import { startTlsFront } from '../support/tls-front.ts';

const KEY = 'okapi-0123456789';

describe('a cluster behind TLS and an API key', () => {
  const cluster = useCluster();
  let front: Awaited<ReturnType<typeof startTlsFront>>;
  afterEach(() => front.close());

  async function projectBehindFront(options: Options = {}) {
    const home = cluster.newHome();
    front = await startTlsFront(home.folder, cluster.address, KEY);
    const env = {
      ...cluster.variables(),
      TEMPORAL_ADDRESS: front.address,
      TEMPORAL_API_KEY: KEY,
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: front.ca,
    };
    return home.project({ backlog: story('S1'), env, ...options });
  }

  test.each(['a variable', 'a profile'])(
    'takes a run, and the key from %s is in nothing that it leaves',
    async (source) => {
      // With no sandbox, a job can read a profile.
      const show = 'env; cat "$NOTES/temporal.toml" || true';
      const project = await projectBehindFront({
        settings: { steps: [], checks: [`env >> '$NOTES/seen'; ${show}`] },
        moves: { '*': `env >> "$NOTES/seen"; ${show}; raise working; wait_for guided; as_usual` },
      });
      if (source === 'a profile') {
        project.env.TEMPORAL_CONFIG_FILE = path.join(project.notes, 'temporal.toml');
        fs.writeFileSync(project.env.TEMPORAL_CONFIG_FILE, `[profile.default]\napi_key = "${KEY}"\n`);
        delete project.env.TEMPORAL_API_KEY;
      } else project.env.TEMPORAL_API_KEY += '\n';

      const running = project.run();
      await project.flag('working');
      await project.tidemill(['guide', 'S1', `Never print ${KEY}`]);
      project.raise('guided');
      const { run } = await running;

      expect(project.landed()).toEqual(['S1']);
      expect(project.note('seen')).toContain('TIDEMILL_ROLE');
      expect(project.note('seen')).not.toContain(KEY);
      expect(logsIn(project.home.state)).toContain('TIDEMILL_ROLE');
      expect(logsIn(project.home.state)).not.toContain(KEY);
      const { stdout: history } = await cluster.temporal(
        'workflow',
        'show',
        '--workflow-id',
        run.id,
        '--detailed',
      );
      expect(history).toContain('Never print [secret]');
      expect(history).not.toContain(KEY);
    },
  );

  test('refuses a wrong key, no key, no TLS and an unknown CA, each with its remedy', async () => {
    const project = await projectBehindFront();
    const right = { ...project.env };
    async function refusal(command: string, variables: Record<string, string>) {
      Object.assign(project.env, right, variables);
      const { stderr } = await project.tidemill([command], 2);
      expect(stderr).not.toMatch(/^\s+at |okapi|Deprecation/m);
      return stderr;
    }
    const noKey = { TEMPORAL_API_KEY: '' };
    const noCa = { TEMPORAL_TLS_SERVER_CA_CERT_PATH: '' };
    const untrusted = /certificate that is not trusted.*\n +Set TEMPORAL_TLS_SERVER_CA_CERT_PATH/;

    expect(await refusal('run', { TEMPORAL_API_KEY: 'okapi-wrong' })).toMatch(
      /denies access.*\n +Check TEMPORAL_API_KEY/,
    );
    expect(await refusal('status', noKey)).toMatch(/denies access.*\n +Set TEMPORAL_API_KEY/);
    expect(await refusal('status', { ...noKey, ...noCa })).toMatch(
      /cannot be reached.*\n.*TEMPORAL_TLS=true/,
    );
    expect(await refusal('status', { TEMPORAL_API_KEY: 'okapi-in\ntwo lines' })).toContain('[secret]');
    expect(await refusal('status', noCa)).toMatch(untrusted);
    const byAddress = { TEMPORAL_ADDRESS: front.address.replace('localhost', '127.0.0.1') };
    expect(await refusal('status', byAddress)).toMatch(untrusted);
    // The command's client trusts this, and the worker's does not.
    for (const command of ['worker', 'run'])
      expect(await refusal(command, { ...noCa, NODE_EXTRA_CA_CERTS: front.ca })).toMatch(untrusted);
  });
});

function logsIn(folder: string) {
  return fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /^projects\/[^/]+\/(runs\/.*\.(log|md)|worker\.log)$/.test(name))
    .map((name) => fs.readFileSync(path.join(folder, name), 'utf8'))
    .join('\n');
}
