import { jest } from '@jest/globals';
import path from 'node:path';
import { acceptCommand, type AcceptOptions } from '../../src/cli/commands/accept.ts';
import { pinRules } from '../../src/settings/rules/pin.ts';
import { saveRules } from '../../src/settings/rules/stored-rules.ts';
import { repositoryFolder } from '../../src/system/home-layout.ts';
import { rememberProject } from '../../src/system/projects.ts';
import { type Files, gitIn, TestRepository } from '../repository/git/test-repository.ts';

/** A project as a run leaves it, with these stories landed. */
export async function projectWith(landed: string[], files: Files = {}, settings = {}) {
  const config = {
    agent: { command: ['true'] },
    checks: ['test ! -e broken || { echo "it broke"; false; }'],
    ...settings,
  };
  const box = new TestRepository({ 'tidemill.yaml': JSON.stringify(config), ...files });
  process.env.TIDEMILL_HOME = path.join(box.top, 'home');
  delete process.env.TIDEMILL_JOB;
  const task = { kind: 'backlog', selection: { stories: [], waves: [] }, fixBaseline: false } as const;
  const { project, rules } = await pinRules({ dir: box.root, task } as never);
  await saveRules(project, rules);
  await rememberProject(project);
  box.folder = repositoryFolder(project);
  await box.start();
  for (const id of landed) await box.land(id);
  return { box, project, dir: box.root };
}

export const accept = (options: AcceptOptions) => output(() => acceptCommand(options));

export function addRemote(box: TestRepository) {
  const remote = path.join(box.top, 'remote.git');
  box.git('init', '-q', '--bare', remote);
  box.git('remote', 'add', 'origin', remote);
  const branches = () => gitIn(remote, 'for-each-ref', '--format=%(refname:short) %(objectname)').split('\n');
  return { remote, branches };
}

/** A command's exit code, with all that it printed. */
export async function output(command: () => Promise<number | void>) {
  let text = '';
  const spies = [process.stdout, process.stderr].map((stream) =>
    jest.spyOn(stream, 'write').mockImplementation((chunk) => Boolean((text += String(chunk)))),
  );
  try {
    return { code: await command(), text };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}
