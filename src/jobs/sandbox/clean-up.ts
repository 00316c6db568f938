// What is owed after a confined job. It is on record, so that it is done also if the runner dies.
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { readJson, removeDespiteModes, writeJson } from '../../system/files.ts';
import { type GitSettings, restoreGitSettings } from './git-settings.ts';
import { privateFolder } from './layout.ts';
import { removeLinks } from './links.ts';
import { type LoginCopy, syncLogin } from './logins.ts';

interface Owed {
  logins: LoginCopy[];
  repositories: GitSettings[];
  results: string[];
}

export function recordCleanUp(job: string, owed: Owed): Promise<void> {
  return writeJson(recordOf(job), owed);
}

/** For when the command has ended. It is done once, since the worktree may then go to another job. */
export async function cleanUpAfterCommand(job: string): Promise<void> {
  const { logins = [], repositories = [], results = [] } = (await readJson<Owed>(recordOf(job))) ?? {};
  for (const login of logins) {
    await syncLogin(login);
    await removeDespiteModes(login.copy);
  }
  repositories.forEach(restoreGitSettings);
  results.filter((folder) => existsSync(folder)).forEach(removeLinks);
  rmSync(recordOf(job), { force: true });
}

/** For when none of the job's processes is left. */
export async function removeSandbox(job: string): Promise<void> {
  await cleanUpAfterCommand(job);
  await removeDespiteModes(privateFolder(job));
}

function recordOf(job: string): string {
  return path.join(privateFolder(job), 'clean-up.json');
}
