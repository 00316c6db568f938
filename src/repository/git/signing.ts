import { execa } from 'execa';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Fault } from '../../domain/refusal.ts';
import { oneLine } from '../../domain/text.ts';
import { removeFolder } from '../../system/files.ts';
import { kill } from '../../system/process-identity.ts';
import { missingIdentity, signsCommits } from './commit-identity.ts';
import { git } from './git.ts';

/** Long enough for a person to touch a security key, or to answer a dialog. */
const PATIENCE_MS = 30_000;

const REMEDIES: Record<string, string> = {
  ssh: 'Check `user.signingKey`, and give a key that has a passphrase to ssh-agent with `ssh-add`',
  openpgp: 'Check `user.signingKey` and `gpg.program`, and unlock the key with `echo | gpg --clearsign`',
};

/** If the user's commits are signed, tries to sign one as the worker will: with no terminal. Nothing is kept of it. */
export async function signingFaults(root: string, patienceMs = PATIENCE_MS): Promise<Fault[]> {
  const inUser = { cwd: root };
  if (!(await signsCommits(inUser))) return [];
  const failure = await trySigning(root, patienceMs);
  if (failure === undefined) return [];
  const format = await git(['config', '--default=openpgp', 'gpg.format'], inUser);
  return [
    {
      cause: `commit.gpgSign is set, but a commit cannot be signed without a terminal, which a run does not have: ${failure}`,
      remedy: `${REMEDIES[format] ?? 'Check and unlock your signing key'}. Or turn signing off here with \`git config commit.gpgSign false\`.`,
    },
  ];
}

/** Gives the reason why it failed. */
async function trySigning(cwd: string, patienceMs: number): Promise<string | undefined> {
  const identity = await missingIdentity({ cwd });
  const emptyTree = await git(['hash-object', '-t', 'tree', '--stdin'], { cwd });
  const objects = await mkdtemp(path.join(tmpdir(), 'tidemill-signing-'));
  const signing = execa('git', ['commit-tree', '-S', '-m', 'A test of the signing key', emptyTree], {
    cwd,
    // GPG_TTY would lead gpg back to the terminal.
    env: { ...identity, GIT_OBJECT_DIRECTORY: objects, GPG_TTY: undefined },
    stdin: 'ignore',
    detached: true,
    reject: false,
  });
  // The whole group, since it is git's child that waits.
  const timer = setTimeout(() => signing.pid && kill(-signing.pid, 'SIGKILL'), patienceMs);
  const { failed, isTerminated, stderr } = await signing;
  clearTimeout(timer);
  await removeFolder(objects);
  if (isTerminated) return `there was no signature after ${patienceMs / 1000} seconds.`;
  return failed ? oneLine(stderr.replace(/^\[GNUPG:\].*/gm, ''), 400) : undefined;
}
