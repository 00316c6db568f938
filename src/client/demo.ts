import { appendFile, cp, mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import { SETTINGS_FILE } from '../domain/settings.ts';
import { git } from '../repository/git/git.ts';
import { gitFaults } from '../settings/rules/checkout.ts';
import { openHome } from '../system/home.ts';
import { packageFile } from '../system/package-files.ts';
import { reasonAgainstSandbox } from './init.ts';

export interface DemoProject {
  root: string;
  /** Set if the sandbox is left off. */
  whyUnconfined: string | undefined;
}

// Of its own, so that the demo needs no git identity and prompts for no signing key.
const CONFIG = {
  'user.name': 'Tidemill demo',
  'user.email': 'demo@tidemill.invalid',
  'commit.gpgSign': 'false',
};

const SANDBOX = `
# On a real project this is \`sandbox: true\`. The scripted agent also has to read its prepared changes.
sandbox: { read: [../scripted-agent] }
`;

/** Makes a fresh repository of the sample project, with the scripted agent beside it. */
export async function createDemoProject(): Promise<DemoProject> {
  const faults = await gitFaults();
  if (faults.length > 0) throw new Refusal(...faults);
  const demos = path.join(await openHome(), 'demos');
  await mkdir(demos, { recursive: true });
  const folder = await mkdtemp(path.join(demos, 'demo-'));
  await cp(packageFile('demo'), folder, { recursive: true });
  const cwd = path.join(folder, 'till');
  const whyUnconfined = await reasonAgainstSandbox();
  if (!whyUnconfined) await appendFile(path.join(cwd, SETTINGS_FILE), SANDBOX);
  await git(['init', '--quiet', '--template=', '--initial-branch=main'], { cwd });
  for (const [key, value] of Object.entries(CONFIG)) await git(['config', key, value], { cwd });
  await git(['add', '--all', '--force'], { cwd });
  await git(['commit', '--quiet', '--message', 'Start the till'], { cwd });
  return { root: cwd, whyUnconfined };
}
