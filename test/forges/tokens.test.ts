import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { forgeToken } from '../../src/forges/tokens.ts';

const original = process.env;
let programs: string;

// With this folder as the whole PATH, the machine's own `gh` is out of reach.
beforeEach(() => {
  programs = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-tokens-'));
  process.env = { PATH: programs };
});
afterEach(() => {
  process.env = original;
  fs.rmSync(programs, { recursive: true });
});

const tokenFor = (use: 'github' | 'gitea', url: string) => forgeToken({ use, url, repository: 'acme/shop' });

test('each forge has variables of its own', async () => {
  Object.assign(process.env, {
    GITHUB_TOKEN: '',
    GH_TOKEN: 'gh\n',
    GH_ENTERPRISE_TOKEN: 'own',
    FORGEJO_TOKEN: 'forgejo',
  });
  expect(await tokenFor('github', 'https://api.github.com')).toBe('gh');
  expect(await tokenFor('github', 'https://code.example.test/api/v3')).toBe('own');
  expect(await tokenFor('gitea', 'https://code.example.test')).toBe('forgejo');
});

test('without one, `gh` is asked about that host', async () => {
  fs.writeFileSync(path.join(programs, 'gh'), '#!/bin/sh\necho "$*"\n', { mode: 0o755 });
  expect(await tokenFor('github', 'https://api.github.com')).toBe('auth token --hostname github.com');
  await expect(tokenFor('gitea', 'https://code.example.test')).rejects.toThrow(/Set GITEA_TOKEN/);
});

test('without `gh` either, the refusal says what to set', async () => {
  await expect(tokenFor('github', 'https://code.example.test/api/v3')).rejects.toThrow(/Set GITHUB_TOKEN/);
});
