import { cp, mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { git } from '../git/git.ts';
import { packageFile } from '../home/package.ts';

// Of its own, so that the demo needs no git identity and prompts for no signing key.
const CONFIG = {
  'user.name': 'Tidemill demo',
  'user.email': 'demo@tidemill.invalid',
  'commit.gpgSign': 'false',
};

/** Makes a fresh repository of the sample project, with the scripted agent beside it, and gives its root. */
export async function createDemoProject(home: string): Promise<string> {
  const demos = path.join(home, 'demos');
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
