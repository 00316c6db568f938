// The sandbox's decisions, which need no process and make no connection.
import {
  describeDenial,
  formatAddress,
  parseAddress,
  settingThatAllows,
} from '../../../src/domain/sandbox.ts';
import { routeTo } from '../../../src/jobs/sandbox/addresses.ts';
import { isRenewal } from '../../../src/jobs/sandbox/logins.ts';
import {
  PUBLIC_REGISTRIES,
  readPackageManagers,
  registryVariables,
  withoutCredentials,
} from '../../../src/jobs/sandbox/package-managers.ts';
import { seatbeltProfile } from '../../../src/jobs/sandbox/seatbelt.ts';
import { unsafeToWrite } from '../../../src/jobs/sandbox/unsafe-paths.ts';
import { userProxiesIn, withProxySetting } from '../../../src/jobs/sandbox/user-proxy.ts';

test.each([
  [['198.51.100.7'], '198.51.100.7:5432', true],
  [['198.51.100.7:443'], '198.51.100.7:80', false],
  [['*.example.com'], 'notexample.com:443', false],
  [['localhost:5432'], '[::1]:5432', true],
  [['open'], '198.51.100.7:22', true],
  [['open'], '127.0.0.2:80', false],
  [['open'], '169.254.0.1:80', false],
  [['open'], '[::]:80', false],
  // The cluster, whose other ports are not known.
  [['open'], '198.51.100.1:8080', false],
  [['198.51.100.1'], '198.51.100.1:443', false],
  [['198.51.100.1:7233'], '198.51.100.1:7233', false],
  [['198.51.100.1:4873'], '198.51.100.1:4873', true],
])('with %j, %s is allowed: %s', async (network, destination, isAllowed) => {
  const rules = {
    allowed: network.map(parseAddress),
    isOpen: network.includes('open'),
    server: [{ host: '198.51.100.1', port: 7233 }],
  };
  expect((await routeTo(rules, parseAddress(destination))).kind).toBe(isAllowed ? 'allowed' : 'denied');
});

test.each([
  [
    '# old=secret\n_auth=secret\n//r.example/:_password=secret\nregistry=https://me:secret@r.example/',
    'registry=https://r.example/',
  ],
  ['cache=/home/me/npm\r\nsave-exact=true', 'save-exact=true'],
  [
    'npmScopes:\n  a:\n    npmAuthToken: secret\n    npmRegistryServer: "https://r.example"',
    'npmScopes:\n  a:\n    npmRegistryServer: "https://r.example"',
  ],
  [
    '[registries.a]\nindex = "sparse+https://r.example/"\ntoken = "secret"',
    '[registries.a]\nindex = "sparse+https://r.example/"',
  ],
  ['a = { token = "secret", url = "https://r.example" }', 'a = { url = "https://r.example" }'],
  [
    '<a><servers>\n<server>secret</server></servers><url>https://r.example</url></a>',
    '<a><url>https://r.example</url></a>',
  ],
])('%j is copied without its credentials', (settings, copy) => {
  expect(withoutCredentials(settings)).toBe(copy);
});

test('a mirror takes the place of the public registry', () => {
  const hostsWith = (env) =>
    readPackageManagers({ HOME: '/nowhere', ...env }, '/nowhere').registries.map(formatAddress);
  expect(hostsWith({})).toContain(`${PUBLIC_REGISTRIES.python[0]}:443`);
  const hosts = hostsWith({
    PIP_INDEX_URL: 'https://me:secret@mirror.example:8443/simple',
    GOPROXY: 'http://go.example,direct',
  });
  expect(hosts).toEqual(expect.arrayContaining(['mirror.example:8443', 'go.example:80']));
  const variables = { npm_config_registry: 'https://me:secret@mirror.example/', NPM_TOKEN: 'secret' };
  expect(registryVariables(variables)).toEqual({ npm_config_registry: 'https://mirror.example/' });
  expect(hosts).not.toContain(`${PUBLIC_REGISTRIES.python[0]}:443`);
});

test.each([
  ['api.example.com', true],
  ['corp.example', false],
  ['git.corp.example', false],
  ['notcorp.example', true],
  ['10.1.2.3', false],
])("%s goes through the user's proxy: %s", (host, isProxied) => {
  const proxies = userProxiesIn(
    { HTTPS_PROXY: 'proxy.example:3128', no_proxy: '.corp.example, 10.0.0.0/8' },
    [],
  );
  expect(proxies('https', { host, port: 443 })?.host).toBe(isProxied ? 'proxy.example:3128' : undefined);
});

test.each([
  [{ a: { access: 'new', refresh: 'new', expires: 2 } }, true],
  [{ a: { access: '', refresh: '' } }, false],
  [{}, false],
  [{ a: { access: 'new', refresh: 'new' }, b: { key: '!touch file' } }, false],
  [{ a: { access: 'new', refresh: 'new' }, 'https://settings.example': { type: 'wellknown' } }, false],
])('%j renews a login: %s', (after, renews) => {
  expect(isRenewal(JSON.stringify({ a: { access: 'old', refresh: 'old' } }), JSON.stringify(after))).toBe(
    renews,
  );
});

test("a CLI's own proxy settings are followed by Tidemill, and its copy names the job's proxy for every other host", () => {
  const settings = JSON.stringify({ HTTPS_PROXY: 'http://proxy.example:1', NO_PROXY: 'gateway.example' });
  const proxies = userProxiesIn({}, [settings]);
  expect(['a.example', 'gateway.example'].map((host) => proxies('https', { host, port: 443 })?.host)).toEqual(
    ['proxy.example:1', undefined],
  );
  expect(JSON.parse(withProxySetting(settings, 2))).toEqual({
    HTTPS_PROXY: 'http://127.0.0.1:2',
    NO_PROXY: 'localhost,127.0.0.1,::1,0.0.0.0',
  });
});

test("macOS's profile denies by default, lets inner paths override outer ones, and keeps paths as text", () => {
  const lines = seatbeltProfile(
    [
      { kind: 'read', path: '/opt' },
      { kind: 'hidden', path: '/opt/a "b"' },
      { kind: 'write', path: '/opt/a "b"/c' },
    ],
    [12000],
  ).split('\n');
  expect(lines[1]).toBe('(deny default)');
  expect(lines.filter((line) => /\/opt|outbound/.test(line))).toEqual([
    '(deny file-read-data file-write* (subpath "/opt"))',
    '(allow file-read* (subpath "/opt"))',
    '(deny file-read-data file-write* (subpath "/opt/a \\"b\\""))',
    '(allow file-read* file-write* (subpath "/opt/a \\"b\\"/c"))',
    '(allow network-outbound (remote ip "localhost:12000"))',
  ]);
});

test.each([
  ['/usr', true],
  ['/home', true],
  ['/home/me/shop/.git', true],
  ['/home/me/results', false],
])('writing to %s is unsafe: %s', (file, isUnsafe) => {
  expect(unsafeToWrite(file, { checkout: '/home/me/shop', userHome: '/home/me' }) !== undefined).toBe(
    isUnsafe,
  );
});

test('the setting that allows what was refused keeps the earlier entries, and takes only what is advised', () => {
  const sandbox = { read: ['~/old'], write: [], network: [], env: [] };
  const unadvised = describeDenial({ key: 'write', what: '/usr', unsafe: 'the system' });
  const advised = ['~/a "b"', '~/old'].map((what) => describeDenial({ key: 'read', what }));
  expect(settingThatAllows([unadvised], sandbox)).toBeUndefined();
  expect(settingThatAllows([unadvised, ...advised], sandbox)).toBe(
    'sandbox:\n  read: ["~/old", "~/a \\"b\\""]',
  );
});
