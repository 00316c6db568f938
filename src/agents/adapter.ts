import type { Readable, Writable } from 'node:stream';
import type { CallEnding } from '../domain/call-result.ts';
import type { AgentCall } from './call-types.ts';
import type { ReportedUsage } from './usage.ts';

/** What is particular to one agent: how to start it, and how to read what it says. */
export interface Adapter {
  /** Absent when the user names the program. */
  program?: string;
  testedVersion?: string;
  abilities: Abilities;
  /** The environment variables that the CLI needs. A trailing `*` stands for any ending. */
  variables?(env: NodeJS.ProcessEnv): string[];
  /** Globs of the settings, hooks and instructions that it loads from a worktree. */
  configFiles?: string[];
  /** Globs of what it leaves behind in a worktree. */
  toolFiles?: string[];
  /** The arguments of a command that tells who pays, and how to read its output. */
  login?: { args?: string[]; read(output: string, env: NodeJS.ProcessEnv): Login };
  /** What it needs in the sandbox, given its environment. */
  needs?(env: NodeJS.ProcessEnv): CliNeeds;
  launch(call: AgentCall): CommandLine | Promise<CommandLine>;
  /** Runs in the job's runner. Gives nothing if the output ends before it tells how the call went. */
  converse?: (channel: AgentChannel) => Promise<CallEnding | undefined>;
  /** The arguments with which a person opens one of its sessions in a terminal. */
  reopen?(session: string, wasConfined: boolean): string[];
  /** What it prints on stderr when it no longer has a session. */
  lostSession?: RegExp;
  /** Whether it enforces `maxTurns` itself. */
  limitsTurns?: boolean;
}

export interface Abilities {
  enforcesReadOnly: boolean;
  resumes: boolean;
  reportsCost: boolean | 'unknown';
  capsCost: boolean;
}

/** Paths are those on the machine, and need not exist. */
export interface CliNeeds {
  /** Its provider's, unless its variables or settings give another address. */
  hosts: string[];
  /** What it writes to. It finds these empty, but for what follows. */
  folders: string[];
  /** Files are copied, and folders are read-only. */
  settings: string[];
  /** In the repository, where they are read as the base has them. */
  repositorySettings?: string[];
  /** Settings that are copied in part: content by path. */
  copies?: Record<string, string>;
  /** Those that its settings give it. */
  variables?: Record<string, string>;
  /** Shell commands that its settings name, such as hooks. */
  commands?: string[];
  logins: string[];
  /** The folders that it needs in order to resume a session. */
  sessions: string[];
}

export type Login = 'subscription' | 'api-key' | 'gateway' | 'none' | 'unknown';

export interface CommandLine {
  /** They follow the program, and include the user's own `args`. */
  args: string[];
  env?: Record<string, string>;
  /** Written before it starts: content by path. */
  files?: Record<string, string>;
  /** Folders of the call's in which it leaves something. */
  folders?: string[];
  /** Whether the sandbox must keep it from changing the worktree. */
  isReadOnly?: boolean;
}

/** The part of a call that the job's runner is given. */
export type ConversationInput = Omit<AgentCall, 'readPinned' | 'settings' | 'access'> &
  Pick<AgentCall['settings'], 'prices'>;

/** An adapter's connection to its CLI, and where it reports the CLI's events. */
export interface AgentChannel {
  call: ConversationInput;
  stdin: Writable;
  stdout: Readable;
  /** The handshake is complete. */
  began(sessionId: string): void;
  said(text: string): void;
  noticed(text: string): void;
  toolBegan(id: string, description: string): void;
  toolEnded(id: string): void;
  /** All that this call has consumed so far. */
  spent(total: ReportedUsage): void;
  /** Ends the call if it is past its allowance. For when it is about to spend more: a finished answer is kept. */
  checkAllowance(): void;
  /** Ends the call with this outcome unless the CLI prints something in time. */
  giveUpAfter(ms: number, outcome: CallEnding): void;
}
