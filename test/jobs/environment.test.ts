import fs from 'node:fs';
import { baseEnvironment, commandEnvironment } from '../../src/jobs/environment.ts';
import { scratchFolder } from './support.ts';

const original = process.env;
const root = scratchFolder();
const checkout = `${root}/repo`;
fs.mkdirSync(checkout);
fs.symlinkSync(checkout, `${root}/link`);

afterAll(() => {
  process.env = original;
  fs.rmSync(root, { recursive: true });
});

test('commands get no way into the checkout', () => {
  process.env = {
    PATH: `${checkout}/.venv/bin:/usr/bin:${root}/link/bin:${checkout}-other/bin:node_modules/.bin`,
    PYTHONPATH: checkout,
    GOPATH: '/opt/go',
    VIRTUAL_ENV: '/elsewhere',
    GIT_DIR: `${checkout}/.git`,
    INIT_CWD: checkout,
    npm_config_local_prefix: checkout,
    npm_package_json: `${checkout}/package.json`,
  };
  expect(commandEnvironment({ checkout, withheld: [] })).toEqual({
    PATH: `/usr/bin:${checkout}-other/bin:node_modules/.bin`,
    GOPATH: '/opt/go',
  });
});

test('a virtualenv elsewhere is left out only if it imports from the checkout', () => {
  const installs = {
    'calc.pth': `${checkout}/src\n`,
    '__editable___calc_finder.py': `MAPPING = {'calc': '${root}/link/calc'}\n`,
    'other.pth': `${checkout}-other\n`,
  };
  const bins = Object.entries(installs).map(([name, text], index) => {
    const venv = `${root}/venv-${index}`;
    fs.mkdirSync(`${venv}/lib/python3/site-packages`, { recursive: true });
    fs.writeFileSync(`${venv}/pyvenv.cfg`, '');
    fs.writeFileSync(`${venv}/lib/python3/site-packages/${name}`, text);
    return `${venv}/bin`;
  });
  process.env = { PATH: bins.join(':') };
  expect(commandEnvironment({ checkout, withheld: [] })).toEqual({ PATH: bins[2] });
});

test("commands get the caller's variables, without the agents' and Temporal's keys", () => {
  const kept = { DATABASE_URL: 'postgres://db', npm_config_registry: 'https://example.com', EMPTY: '' };
  process.env = { ...kept, AGENT_KEY: 'a', TEMPORAL_API_KEY: 'b', TEMPORAL_TLS_CLIENT_KEY_DATA: 'c' };
  expect(commandEnvironment({ checkout, withheld: ['AGENT_KEY'] })).toEqual(kept);
});

test('agents get only a small base', () => {
  process.env = {
    PATH: `${checkout}/bin:/bin`,
    HOME: '/home/me',
    SSH_AUTH_SOCK: '/agent',
    GITHUB_TOKEN: 'a',
  };
  expect(baseEnvironment({ checkout })).toEqual({ PATH: '/bin', HOME: '/home/me' });
});
