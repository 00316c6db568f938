import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describeFault } from '../../../src/domain/refusal.ts';
import { signingFaults } from '../../../src/repository/git/signing.ts';
import { need } from '../../support/needs.ts';
import { TestRepository } from './test-repository.ts';

function signingWith(settings: Record<string, string>): TestRepository {
  const box = new TestRepository();
  for (const setting of Object.entries({ 'commit.gpgSign': 'true', ...settings }))
    box.git('config', ...setting);
  return box;
}

function useProgram(box: TestRepository, script: string): void {
  fs.writeFileSync(path.join(box.top, 'signer'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  box.git('config', 'gpg.program', path.join(box.top, 'signer'));
}

async function faultsOf(box: TestRepository, patienceMs?: number): Promise<string> {
  return (await signingFaults(box.root, patienceMs)).map(describeFault).join('\n');
}

test('an ssh key that is missing or has a passphrase is a fault, and one that signs leaves nothing behind', async () => {
  need('ssh-keygen');
  const box = signingWith({ 'gpg.format': 'ssh', 'user.signingKey': '../key' });
  const keygen = (...args: string[]): unknown =>
    execFileSync('ssh-keygen', ['-q', '-f', 'key', ...args], { cwd: box.top });
  expect(await faultsOf(box)).toMatch(/cannot be signed.*No such file/);
  keygen('-t', 'ed25519', '-N', 'a phrase', '-a', '1');
  expect(await faultsOf(box)).toMatch(/passphrase[^]*ssh-add/);

  keygen('-p', '-P', 'a phrase', '-N', '');
  const objects = box.git('count-objects');
  expect([await faultsOf(box), box.git('count-objects')]).toEqual(['', objects]);
});

test('gpg with no key, or no gpg, is a fault only while commits are signed', async () => {
  need('gpg');
  const box = signingWith({ 'gpg.program': 'no-such-signer' });
  expect(await faultsOf(box)).toMatch(/no-such-signer[^]*gpg\.program/);
  useProgram(box, `exec gpg --no-autostart --homedir '${box.top}' "$@"`);
  expect(await faultsOf(box)).toMatch(/gpg failed to sign[^]*user\.signingKey/);
  box.git('config', 'commit.gpgSign', 'false');
  expect(await faultsOf(box)).toBe('');
});

test('a signer that waits for ever is ended', async () => {
  const box = signingWith({});
  useProgram(box, 'exec tail -f /dev/null');
  expect(await faultsOf(box, 200)).toMatch('no signature after 0.2 seconds');
});
