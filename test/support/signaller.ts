import { execa } from 'execa';
import type { Project } from './project.ts';

/** Sends signals as the Web UI does: nothing checks the payload on its way. */
export async function signaller(project: Project) {
  const { run, services } = await project.status();
  const target = ['--address', services.server.address, '--workflow-id', run.id];
  return (name: string, payload: unknown, ...flags: string[]) =>
    execa(
      'temporal',
      ['workflow', 'signal', ...target, '--name', name, '--input', JSON.stringify(payload), ...flags],
      { env: project.env },
    );
}
