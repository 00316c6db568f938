import type { Mount } from './types.ts';

/** How a runner starts its command. */
export interface Launch {
  argv: string[];
  env: Record<string, string>;
  cwd: string;
  /** They follow stdin, stdout and stderr. */
  descriptors: number[];
}

/** What is particular to one system's sandbox. */
export interface Backend {
  /** Opens the job's ways out, and gives the port at which it finds the proxy. */
  listen(): Promise<number>;
  launch(command: Pick<Launch, 'argv' | 'env'>, mounts: Mount[]): Launch;
  /** After an exit: whether the code is the command's, and not that of a sandbox that did not start. */
  hasRun(): boolean;
  /** The processes that are the sandbox's, and not the command's. */
  ownPids(): number[];
  /** For when the command has ended. What it has left running keeps its ways out. */
  settle(): Promise<void>;
}
