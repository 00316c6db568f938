import type { AnswerOptions } from './answer-options.ts';
import type { TestGate } from './evidence.ts';

export const ROLES = [
  'plan',
  'plan-review',
  'implement',
  'qa',
  'resolve',
  'diagnose',
  'review',
  'decompose',
] as const;
export type Role = (typeof ROLES)[number];

/** Which fields a reply has: a role's own, or those of a custom judging stage. A writing stage has `implement`'s. */
export type ReplyShape = Role | 'judge';

export interface Finding {
  severity: 'blocking' | 'minor';
  file?: string;
  line?: number;
  summary: string;
}

export interface ProposedStory {
  id: string;
  title: string;
  body: string;
  dependsOn: string[];
  criteria: string[];
  paths: string[];
  closes: string[];
}

/** A planner's word that a story may change the tests in a file. */
export interface DeclaredTestChange {
  file: string;
  why: string;
  /** Whether tests or assertions in it may go. */
  removes?: boolean;
  /** The gate whose finding a fresh planner had seen when it said so. */
  excuses?: TestGate;
}

/** An agent's validated reply. Lists that its role does not use are empty, and only a question has options. */
export interface Reply extends AnswerOptions {
  outcome: 'ok' | 'rejected' | 'question';
  summary: string;
  /** An implementer's subject for its commit, if it gave one. */
  subject?: string;
  paths: string[];
  changesTests: DeclaredTestChange[];
  criteria: { met: boolean; evidence: string; probe?: string }[];
  findings: Finding[];
  stories: ProposedStory[];
  resolved: string[];
  /** What only a person can do, such as creating a key. */
  actions: string[];
  /** Work that it noticed and left as out of scope. */
  deferred: string[];
  /** What it learned about the repository that later agents should know. */
  notes: string[];
}

/** A call that failed for a reason that is not known to be the story's, and so spends no attempt. */
export interface AgentFault {
  kind:
    | 'transient'
    | 'rate-limit'
    | 'quota'
    | 'login'
    | 'billing'
    | 'overage'
    | 'model'
    /** The provider refuses the request, and does not say whether for its content or for the agent's settings. */
    | 'refused'
    | 'missing'
    | 'launch'
    | 'unrecorded';
  message: string;
  /** The stated reset, in epoch milliseconds. */
  retryAt?: number;
  /** Whether the provider's other models may well work. */
  ofModel?: boolean;
}

export function isRole(name: string): name is Role {
  return (ROLES as readonly string[]).includes(name);
}

export function replyShapeOf({ role, writes }: { role: string; writes: boolean }): ReplyShape {
  if (isRole(role)) return role;
  return writes ? 'implement' : 'judge';
}

export function describeFinding({ file, line, summary }: Omit<Finding, 'severity'>): string {
  return file ? `${file}${line ? `:${line}` : ''}: ${summary}` : summary;
}
