import { clip, withoutControls } from '../domain/text.ts';
import { readLog } from '../jobs/index.ts';
import type { JobEnding } from '../jobs/job.ts';
import { neverStarted, wasKilled } from '../jobs/endings.ts';
import type { Outcome } from './adapter.ts';
import { adapterOf } from './adapters/index.ts';
import type { AgentCall, AgentEnding } from './call.ts';
import { describeAgent } from './describe.ts';
import { fault } from './provider-errors.ts';
import type { AgentRecord } from './record.ts';
import { readReply } from './reply.ts';

const MESSAGE_LENGTH = 2000;

/** Weighs how the process ended against what the agent said. */
export async function endingOf(call: AgentCall, job: JobEnding, record: AgentRecord): Promise<AgentEnding> {
  const outcome = await outcomeOf(call, job, record);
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

async function outcomeOf(call: AgentCall, job: JobEnding, record: AgentRecord): Promise<Outcome> {
  const { label } = describeAgent(call.agent);
  if (job.kind === 'unrecorded')
    return fault('unrecorded', `The output of ${label} could not be recorded: ${job.message}`);
  if (job.kind === 'cannot-start') return fault('missing', `${label} cannot be started: ${job.message}`);
  if (wasKilled(job)) return { kind: 'interrupted' };

  const neverAnswered = async (): Promise<Outcome> => fault('launch', await explain(call, 'never answered'));
  switch (job.kind) {
    case 'timeout':
      return adapterOf(call.agent).converse && !record.sessionId ? neverAnswered() : job;
    case 'lost':
      // A CLI that had sent its last event was finished, and need not be paid for again.
      return (adapterOf(call.agent).converse && record.outcome) || { kind: 'interrupted' };
    case 'ended':
      if (!record.endedByAttendant) return { kind: 'interrupted' };
      if (record.outcome) return record.outcome;
      return record.sessionId ? { kind: 'failed', why: await explain(call, 'broke off') } : neverAnswered();
    case 'signalled':
      return { kind: 'failed', why: await explain(call, `crashed with ${job.signal}`) };
    case 'exited': {
      const account = (): Promise<string> => explain(call, `exited with code ${job.code}`);
      if (neverStarted(job) && !record.sessionId) return fault('missing', await account());
      return (adapterOf(call.agent).converse ? exitOfCli : exitOfCommand)(call, job.code, record, account);
    }
  }
}

type ExitReader = (
  call: AgentCall,
  code: number,
  record: AgentRecord,
  account: () => Promise<string>,
) => Promise<Outcome>;

/** A CLI's exit code says little: its own last event decides. */
const exitOfCli: ExitReader = async (call, _code, { outcome, sessionId }, account) => {
  if (outcome) return outcome;
  const why = await account();
  if (sessionId) return { kind: 'failed', why };
  return call.session && adapterOf(call.agent).lostSession?.test(why)
    ? { kind: 'session-lost' }
    : fault('launch', why);
};

const exitOfCommand: ExitReader = async ({ writes }, code, { outcome }, account) => {
  if (outcome?.kind === 'fault') return outcome;
  if (code !== 0) return { kind: 'failed', why: await account() };
  return outcome ?? { kind: 'answered', answer: writes ? { outcome: 'ok', summary: '' } : undefined };
};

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
