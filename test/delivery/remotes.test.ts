import path from 'node:path';
import { pushTargetOf } from '../../src/delivery/remotes.ts';
import { pullRequestTarget } from '../../src/delivery/publish.ts';
import { folderWith, git, repositoryWith } from '../settings/test-checkout.ts';

const MINE = { 'remote.origin.url': 'https://forge.test/me/shop.git' };
const FORK = { ...MINE, 'remote.upstream.url': 'https://forge.test/acme/shop' };
const TO_UPSTREAM = 'origin --repo forge.test/acme/shop --base main --head me:work';
const TO_MINE = 'origin --repo forge.test/me/shop --base main --head work';

const { PATH } = process.env;
beforeAll(() => {
  // The real ssh would read the settings of whoever runs the tests.
  const bin = folderWith({ ssh: '#!/bin/sh\necho "hostname ${2%-work}"\n' });
  process.env.PATH = `${bin}${path.delimiter}${PATH}`;
});
afterAll(() => (process.env.PATH = PATH));

test.each([
  ['one remote', 'main', MINE, 'origin --base main --head work'],
  ['a fork', 'main', { ...FORK, 'branch.main.remote': 'origin' }, TO_UPSTREAM],
  ['a fork whose base tracks upstream', 'main', { ...FORK, 'branch.main.remote': 'upstream' }, TO_UPSTREAM],
  ["upstream's branch as the base", 'upstream/main', FORK, TO_UPSTREAM],
  ["the fork's branch as the base", 'origin/main', FORK, TO_MINE],
  ["the fork as gh's default", 'main', { ...FORK, 'remote.origin.gh-resolved': 'base' }, TO_MINE],
  ['a default with no remote', 'main', { ...MINE, 'remote.origin.gh-resolved': 'acme/shop' }, TO_UPSTREAM],
  [
    'ssh and an alias',
    'main',
    {
      'remote.origin.url': 'ssh://git@forge.test:22/me/shop.git',
      'remote.upstream.url': 'git@forge.test-work:acme/shop.git',
    },
    TO_UPSTREAM,
  ],
  [
    'a fork under another name',
    'origin/main',
    {
      'remote.origin.url': 'https://forge.test/acme/shop',
      'remote.mine.url': 'https://token@forge.test/me/shop',
      'remote.pushDefault': 'mine',
    },
    TO_UPSTREAM.replace('origin', 'mine'),
  ],
  [
    'a fork that is only a push URL',
    'main',
    {
      'remote.origin.url': 'https://forge.test/acme/shop',
      'remote.origin.pushurl': 'https://forge.test/me/shop',
    },
    TO_UPSTREAM,
  ],
  [
    'folders',
    'main',
    { 'remote.origin.url': 'a/me/shop', 'remote.upstream.url': '/acme/shop' },
    'origin --base main --head work',
  ],
])('the remote and the pull request, with %s', async (_, base, config: Record<string, string>, expected) => {
  const root = repositoryWith({});
  for (const setting of Object.entries(config)) git(root, 'config', ...setting);
  const destination = await pushTargetOf({ root, base });
  expect([destination.remote, ...pullRequestTarget(destination, 'work')].join(' ')).toBe(expected);
});
