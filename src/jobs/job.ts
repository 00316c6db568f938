import type { Readable, Writable } from 'node:stream';
import type { SandboxPlan } from './sandbox/types.ts';

/** An external command that runs detached, at most once per folder. */
export interface Job {
  folder: string;
  argv: string[];
  cwd: string;
  /** The whole environment. It is never written to disk. */
  env: Record<string, string>;
  /** Absent if it is not confined. */
  sandbox?: SandboxPlan;
  /** Written to stdin, which is then closed, unless a conversation handler writes to it. */
  input?: string;
  /** Counts only time for which the machine was awake. */
  timeoutMs: number;
  /** Beyond this, a log keeps its beginning and its end. */
  logBytes: number;
  /** Values to mask in the logs. They are never written to disk. */
  secrets: string[];
  /** Leaves what it started alive until the folder's jobs are ended: set-up may start a database. */
  keepsChildren?: boolean;
  /** Sends stderr to `stdout.log` too, in the order written. */
  mergeOutput?: boolean;
  /** A module that exports a `ConversationHandler` as `attend`, which the runner loads to talk to the command. */
  attendant?: { module: string; input: unknown };
}

export type JobEnding =
  | { kind: 'exited'; code: number }
  | { kind: 'signalled'; signal: string }
  | { kind: 'timeout' }
  /** `endJobs` or its conversation handler ended it. */
  | { kind: 'ended' }
  | { kind: 'cannot-start'; message: string }
  /** Its logs could not be written. */
  | { kind: 'unrecorded'; message: string }
  /** Gone with no exit record, as after a reboot, or cut short by `interruptJobs`. */
  | { kind: 'lost' };

export interface JobResult {
  ending: JobEnding;
  durationMs: number;
  /** Set if the command never ran because its sandbox did not start. */
  isSandboxFault?: boolean;
}

/** Runs inside the job's runner, so a conversation outlives the worker. The exit record waits for it. */
export type ConversationHandler = (conversation: Conversation) => Promise<void>;

export interface Conversation {
  folder: string;
  input: unknown;
  stdin: Writable;
  /** Unmasked and uncapped. It ends once the command has exited and its children are ended. */
  stdout: Readable;
  mask(text: string): string;
  /** Ends the command's whole process tree. */
  end(): void;
}
