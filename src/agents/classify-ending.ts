import type { CallEnding } from '../domain/call-result.ts';
import { clip, withoutControls } from '../domain/text.ts';
import { neverStarted, wasKilled } from '../jobs/classify-ending.ts';
import { readLog } from '../jobs/index.ts';
import type { JobEnding } from '../jobs/job.ts';
import { adapterOf } from './adapters/index.ts';
import type { AgentRecord } from './call-record.ts';
import type { AgentCall } from './call-types.ts';
import { describeAgent } from './describe-abilities.ts';
import { fault, isRefusedRequest } from './provider-errors.ts';
import { readReply } from './validate-reply.ts';

const MESSAGE_LENGTH = 2000;
/** The reply of a plain command that was to write, exited with 0 and left no reply. */
const SILENT_SUCCESS = { outcome: 'ok', summary: '' };

/** How the call ended, given how its process did and what the agent said. */
export async function endingOf(call: AgentCall, job: JobEnding, record: AgentRecord): Promise<CallEnding> {
  const outcome = await outcomeOf(call, job, record);
  // What an earlier call left in the session is no reason to fail this one.
  if (call.session && isRefusedRequest(outcome)) return { kind: 'session-lost' };
  switch (outcome.kind) {
    case 'answered':
      return readReply(outcome.answer, call);
    case 'failed':
      return { ...outcome, why: bounded(outcome.why) };
    case 'fault':
      return { ...outcome, fault: { ...outcome.fault, message: bounded(outcome.fault.message) } };
    default:
      return outcome;
  }
}

async function outcomeOf(call: AgentCall, job: JobEnding, record: AgentRecord): Promise<CallEnding> {
  const { label } = describeAgent(call.agent);
  const { converse } = adapterOf(call.agent);
  if (job.kind === 'unrecorded')
    return fault('unrecorded', `The output of ${label} could not be recorded: ${job.message}`);
  if (job.kind === 'cannot-start') return fault('missing', `${label} cannot be started: ${job.message}`);
  if (wasKilled(job)) return { kind: 'interrupted' };

  const neverAnswered = async (): Promise<CallEnding> =>
    fault('launch', await explain(call, 'never answered'));
  switch (job.kind) {
    case 'timeout':
      return converse && !record.sessionId ? neverAnswered() : job;
    case 'lost':
      // A CLI that had sent its last event was finished, and need not be paid for again.
      return (converse && record.outcome) || { kind: 'interrupted' };
    case 'ended':
      if (!record.endedByAttendant) return { kind: 'interrupted' };
      if (record.outcome) return record.outcome;
      return record.sessionId ? { kind: 'failed', why: await explain(call, 'broke off') } : neverAnswered();
    case 'signalled':
      return { kind: 'failed', why: await explain(call, `crashed with ${job.signal}`) };
    case 'exited': {
      const account = (): Promise<string> => explain(call, `exited with code ${job.code}`);
      if (neverStarted(job) && !record.sessionId) return fault('missing', await account());
      // A CLI's exit code says little: its own last event decides.
      if (converse) return record.outcome ?? exitWithoutLastEvent(call, record, await account());
      if (job.code !== 0 && record.outcome?.kind !== 'fault') return { kind: 'failed', why: await account() };
      return record.outcome ?? { kind: 'answered', answer: call.writes ? SILENT_SUCCESS : undefined };
    }
  }
}

function exitWithoutLastEvent(call: AgentCall, { sessionId }: AgentRecord, why: string): CallEnding {
  if (sessionId) return { kind: 'failed', why };
  return call.session && adapterOf(call.agent).lostSession?.test(why)
    ? { kind: 'session-lost' }
    : fault('launch', why);
}

/** What happened to the program, and the last that it printed. */
async function explain({ agent, folder }: AgentCall, event: string): Promise<string> {
  const endOf = async (log: 'stdout' | 'stderr'): Promise<string> =>
    (await readLog(folder, log, { maxBytes: MESSAGE_LENGTH - 300 })).trim();
  const output = (await endOf('stderr')) || (await endOf('stdout'));
  return `${describeAgent(agent).label} ${event}${output ? `:\n${output}` : '.'}`;
}

function bounded(message: string): string {
  return clip(withoutControls(message), MESSAGE_LENGTH);
}
