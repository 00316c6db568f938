import { isWithin } from '../../system/files.ts';
import { SYSTEM_FOLDERS } from './toolchains.ts';
import type { SandboxPlan } from './types.ts';

/** What a path is, if a job that may write there can change what runs outside. All paths are real ones. */
export function unsafeToWrite(
  file: string,
  { checkout, userHome }: Pick<SandboxPlan, 'checkout' | 'userHome'>,
): string | undefined {
  if (isWithin(checkout, file)) return 'in your checkout';
  if (isWithin(file, userHome)) return 'your whole home';
  const isOfSystem = !isWithin(userHome, file) && SYSTEM_FOLDERS.some((folder) => isWithin(folder, file));
  return isOfSystem ? "among the system's files" : undefined;
}
