import type { Rejection } from '../../domain/evidence.ts';
import { type GateInput, presentFiles } from '../gate-input.ts';
import { isLockfile } from '../manifests.ts';
import { rejectionIfAny } from '../rejections.ts';

export async function hugeFiles({ change, settings }: GateInput): Promise<Rejection | undefined> {
  const limit = settings.limits.fileBytes;
  const instances: string[] = [];
  for (const { path, bytes } of presentFiles(change)) {
    if (bytes <= limit || isLockfile(path)) continue;
    const wasHuge = ((await change.before(path))?.length ?? 0) > limit;
    if (!wasHuge) instances.push(`${path} (${bytes} bytes)`);
  }
  return rejectionIfAny('huge-file', {
    problem: `The change has files of more than ${limit} bytes`,
    instances,
    remedy: 'Delete build output and add it to .gitignore. Generate large data when it is needed.',
  });
}
