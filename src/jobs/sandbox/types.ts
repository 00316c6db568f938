import type { Address } from '../../domain/sandbox.ts';

/** What a job declares that it needs, beyond the machine's programs. With the sandbox on, it gets nothing else. */
export interface JobAccess {
  read: string[];
  write: string[];
  /** Writable too: the folders in which it leaves files for Tidemill to read. */
  results?: string[];
  registries?: boolean;
  agent?: AgentAccess;
  /** Tidemill's home. */
  home: string;
  /** The user's. */
  checkout: string;
  /** Holds what the jobs of one worktree share: its temporary folder, caches and loopback. */
  store: string;
  /** The worktree and its submodules, whose git settings the job must leave as it found them. */
  repositories: string[];
  /** The worktree's own. */
  ports: number[];
  /** Those of the run's Temporal server. */
  server: Address[];
  /** Takes a line for each thing that is refused. */
  denialLog: string;
}

export interface AgentAccess {
  /** Its program, and the files that its command line names. */
  programs: string[];
  provider: Address[];
  /** The CLI's own. The job has an empty one in the place of each. */
  folders: string[];
  /** What it finds there: content by path. What it changes in these is lost. */
  copies: Record<string, string>;
  /** Copied too, and saved if it renews them. */
  logins: string[];
  /** Folders that outlast the job: where each is kept, by the path at which the CLI finds it. */
  sessions: Record<string, string>;
}

/** What a job finds at a path. A deeper mount lies over the one that holds it. */
export type Mount =
  | { kind: 'read' | 'write' | 'hidden'; path: string }
  /** A writable folder of Tidemill's, in the place of what the user has there. */
  | { kind: 'private'; path: string; source: string }
  | { kind: 'link'; path: string; target: string };

export interface NetworkRules {
  allowed: Address[];
  /** Whether every other host but this machine is allowed too. */
  isOpen: boolean;
  server: Address[];
}

/** All that the runner needs to confine a job. It may hold secrets, and is never written to disk. */
export interface SandboxPlan extends Pick<
  JobAccess,
  'home' | 'checkout' | 'store' | 'repositories' | 'denialLog'
> {
  tools: { kind: 'bubblewrap'; bwrap: string; nsenter: string; listener: string } | { kind: 'seatbelt' };
  userHome: string;
  /** Outermost first. */
  mounts: Mount[];
  copies: Record<string, string>;
  logins: string[];
  results: string[];
  network: NetworkRules;
  /** Allowed too, but only until the command itself has exited. */
  registries: Address[];
  ports: number[];
  /** Whether a command outside the sandbox may serve one of those ports. */
  sharesPorts: boolean;
  /** The names of the variables that it does not get. */
  withheld: string[];
}
