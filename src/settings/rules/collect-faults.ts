import { type Fault, Refusal } from '../../domain/refusal.ts';

/** Adds a refusal's faults to `faults` and goes on, so that the user hears of all of them at once. */
export async function collecting<T>(faults: Fault[], work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    faults.push(...error.faults);
    return undefined;
  }
}

export function notARepository(dir: string): Fault {
  return {
    cause: `${dir} is not in a git repository.`,
    remedy: 'Go to one, or make one with `git init` and a first commit.',
  };
}

export const NO_GIT: Fault = { cause: 'git is not on PATH.', remedy: 'Install git.' };
