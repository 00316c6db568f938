import { homedir } from 'node:os';
import path from 'node:path';

/** Where a tool keeps something: the variable that moves it, its place in the home, and a path below that. */
export type Location = [variable: string | undefined, inHome: string, below?: string];

export function resolveLocation([variable, inHome, below = '']: Location, env: NodeJS.ProcessEnv): string {
  const moved = variable && env[variable];
  return path.join(moved && path.isAbsolute(moved) ? moved : path.join(env.HOME ?? homedir(), inHome), below);
}

export function belowHome(file: string): Location {
  return [undefined, file];
}
