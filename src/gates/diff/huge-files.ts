import type { Rejection } from '../../domain/evidence.ts';
import { isLockfile } from '../dependencies.ts';
import { presentFiles, type Submission } from '../submission.ts';
import { reject } from '../wording.ts';

export async function hugeFiles({ change, settings }: Submission): Promise<Rejection | undefined> {
  const limit = settings.limits.fileBytes;
  const instances: string[] = [];
  for (const { path, bytes } of presentFiles(change)) {
    if (bytes <= limit || isLockfile(path)) continue;
    const wasHuge = ((await change.before(path))?.length ?? 0) > limit;
    if (!wasHuge) instances.push(`${path} (${bytes} bytes)`);
  }
  if (instances.length === 0) return undefined;
  return reject('huge-file', {
    problem: `The change has files of more than ${limit} bytes`,
    instances,
    remedy: 'Delete build output and add it to .gitignore. Generate large data when it is needed.',
  });
}
