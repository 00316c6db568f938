import type { JobEnding } from '../job.ts';
import type { Mount } from './types.ts';

/** How a runner starts its command. */
export interface Launch {
  argv: string[];
  env: Record<string, string>;
  cwd: string;
  /** They follow stdin, stdout and stderr. */
  descriptors: number[];
}

/** Whose ending it is: the command's, or that of a sandbox which did not start or was killed around it. */
export type SandboxFate = 'ran' | 'unstarted' | 'killed';

/** What is particular to one system's sandbox. */
export interface Backend {
  /** Opens the job's ways out, and gives the port at which it finds the proxy. */
  listen(): Promise<number>;
  launch(command: Pick<Launch, 'argv' | 'env'>, mounts: Mount[]): Launch;
  /** For a process that has started. */
  fateOf(ending: JobEnding): SandboxFate;
  /** The processes that are the sandbox's, and not the command's. */
  ownPids(): number[];
  /** For when the command has ended. What it has left running keeps its ways out. */
  close(): Promise<void>;
}
