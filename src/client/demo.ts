import { cp, mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import { git } from '../repository/git/git.ts';
import { gitFaults } from '../settings/rules/checkout.ts';
import { openHome } from '../system/home.ts';
import { packageFile } from '../system/package-files.ts';

// Of its own, so that the demo needs no git identity and prompts for no signing key.
const CONFIG = {
  'user.name': 'Tidemill demo',
  'user.email': 'demo@tidemill.invalid',
  'commit.gpgSign': 'false',
};

/** Makes a fresh repository of the sample project, with the scripted agent beside it, and gives its root. */
export async function createDemoProject(): Promise<string> {
  const faults = await gitFaults();
  if (faults.length > 0) throw new Refusal(...faults);
  const demos = path.join(await openHome(), 'demos');
  await mkdir(demos, { recursive: true });
  const folder = await mkdtemp(path.join(demos, 'demo-'));
  await cp(packageFile('demo'), folder, { recursive: true });
  const cwd = path.join(folder, 'till');
  await git(['init', '--quiet', '--template=', '--initial-branch=main'], { cwd });
  for (const [key, value] of Object.entries(CONFIG)) await git(['config', key, value], { cwd });
  await git(['add', '--all', '--force'], { cwd });
  await git(['commit', '--quiet', '--message', 'Start the till'], { cwd });
  return cwd;
}
