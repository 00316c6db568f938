import { execa } from 'execa';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import which from 'which';
import { packageFile } from '../../src/system/package-files.ts';
import { scratchFolder } from '../jobs/support.ts';

const TOOLS = 'awk cat cp curl dirname gzip mkdir mktemp mv node rm sha256sum shasum tar uname wget'.split(
  ' ',
);
const PROGRAM = '#!/bin/sh\necho "a stand-in for the Temporal CLI"\n';
const system = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;
const archiveName = `temporal_cli_1.7.0_${system}.tar.gz`;

let root: string;
let release: Record<string, string | Buffer>;

const mirror = createServer((request, response) => {
  const file = release[request.url!.replace('/v1.7.0/', '')];
  response.writeHead(file === undefined ? 404 : 200).end(file);
});
const cache = () => `${root}/cache/tidemill/temporal-1.7.0`;
const addProgram = (name: string, text: string) => fs.writeFileSync(`${root}/${name}`, text, { mode: 0o755 });

function script(...args: string[]) {
  const env = {
    PATH: `${root}/bin`,
    XDG_CACHE_HOME: `${root}/cache`,
    TIDEMILL_TEMPORAL_MIRROR: `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`,
  };
  return execa(packageFile('temporal-dev.sh'), args, { env, extendEnv: false, reject: false });
}

beforeAll(() => once(mirror.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void mirror.close());
afterEach(() => fs.rmSync(root, { recursive: true }));
beforeEach(async () => {
  root = scratchFolder();
  fs.mkdirSync(`${root}/bin`);
  for (const tool of TOOLS) {
    const found = which.sync(tool, { nothrow: true });
    if (found) fs.symlinkSync(found, `${root}/bin/${tool}`);
  }
  addProgram('temporal', PROGRAM);
  await execa('tar', ['-czf', archiveName, 'temporal'], { cwd: root });
  const archive = fs.readFileSync(`${root}/${archiveName}`);
  const checksum = createHash('sha256').update(archive).digest('hex');
  release = { [archiveName]: archive, 'checksums.txt': `0000  other.zip\n${checksum}  ${archiveName}\n` };
});

test('a temporal on PATH is used before anything is installed', async () => {
  addProgram('bin/temporal', PROGRAM);
  expect((await script('install')).stdout).toBe(`${root}/bin/temporal`);
  expect(fs.existsSync(`${root}/cache`)).toBe(false);
});

test('installers that run at once leave one program, which is then used from the cache', async () => {
  const installs = await Promise.all([script('install'), script('install'), script('install')]);
  release = {};
  installs.push(await script('install'));
  expect(installs.map(({ stdout }) => stdout)).toEqual(Array(4).fill(`${cache()}/temporal`));
  expect(fs.readdirSync(cache())).toEqual(['temporal']);
  expect(fs.readFileSync(`${cache()}/temporal`, 'utf8')).toBe(PROGRAM);
});

test.each([
  ['a changed archive', { [archiveName]: 'changed' }, /checksum/],
  ['an archive with no checksum', { 'checksums.txt': '' }, /checksum/],
  ['a missing release', { [archiveName]: undefined }, /cannot be downloaded/],
])('%s installs nothing', async (_, files, message) => {
  Object.assign(release, files);
  expect(await script('install')).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
  expect(fs.readdirSync(cache())).toEqual([]);
});

test('with neither curl nor wget, Node fetches the release', async () => {
  for (const tool of ['curl', 'wget']) fs.rmSync(`${root}/bin/${tool}`, { force: true });
  const archive = release[archiveName];
  delete release[archiveName];
  expect((await script('install')).stderr).toMatch(/cannot be downloaded/);
  release[archiveName] = archive;
  expect(fs.readFileSync((await script('install')).stdout, 'utf8')).toBe(PROGRAM);
});

test('conda-forge comes before the release', async () => {
  release = {};
  addProgram('bin/mamba', `#!/bin/sh\necho "$*"; mkdir -p "$5/bin"; cp '${root}/temporal' "$5/bin"`);
  const { stdout, stderr } = await script('install');
  expect(stdout).toBe(`${cache()}/temporal`);
  expect(stderr).toContain('--channel conda-forge temporalio-cli=1.7.0');
});

test('the release is used when conda fails', async () => {
  addProgram('bin/conda', '#!/bin/sh\nexit 1');
  expect((await script('install')).stdout).toBe(`${cache()}/temporal`);
});

test.each([[['--port']], [['--prot', '1']], [['stop']]])('%j gets the usage', async (args) => {
  expect(await script(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/^Usage/) });
});
