import which from 'which';
import { withPathsFrom } from '../domain/text.ts';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.ts';
import { writeAtomically } from '../home/files.ts';
import { packageFile } from '../home/package.ts';
import { runJob } from '../jobs/index.ts';
import type { Job } from '../jobs/job.ts';
import { mask, secretsIn } from '../jobs/secrets.ts';
import type { Brief, Launch } from './adapter.ts';
import { adapterOf, commandOf } from './adapters/index.ts';
import type { AgentCall, AgentEnding, AgentResult } from './call.ts';
import { endingOf } from './ending.ts';
import { agentEnvironment } from './environment.ts';
import { maskStrings } from './json.ts';
import { type AgentRecord, readRecord } from './record.ts';
import { readReplyFile } from './reply-file.ts';
import { usageOf } from './usage.ts';

/** Starts the call, or attaches to it, or reads how it ended. Aborting only stops the watching. */
export async function callAgent(call: AgentCall, signal: AbortSignal): Promise<AgentResult> {
  const launch = await adapterOf(call.agent).launch(call);
  await Promise.all(
    Object.entries(launch.files ?? {}).map(([file, content]) => writeAtomically(file, content)),
  );
  const job = await jobOf(call, launch);
  const result = await runJob(job, signal);

  const heard = job.attendant ? await readRecord(call.folder) : await readReplyFile(call.folder);
  // The next agent to read a plan or a finding works in another worktree, and must not be led into this one.
  const record = maskStrings(heard, (text) => withPathsFrom(call.cwd, mask(text, job.secrets)));
  const ending = await endingOf(call, result.ending, record);
  const total = addUsage(call.session?.total ?? NO_USAGE, { ...NO_USAGE, ...record.spent });
  return {
    ending,
    usage: usageIn(record, ending, call),
    ...(record.sessionId ? { session: { id: record.sessionId, total } } : {}),
  };
}

async function jobOf(call: AgentCall, launch: Launch): Promise<Job> {
  const { agent, folder, cwd, settings } = call;
  // Some CLIs trust PWD over their real working folder.
  const env = { ...agentEnvironment(agent, call.checkout), ...call.variables, ...launch.env, PWD: cwd };
  const [program = '', ...firstArgs] = commandOf(agent);
  return {
    folder,
    argv: [await locate(program, env), ...firstArgs, ...launch.args],
    cwd,
    env,
    timeoutMs: settings.timeouts.agent,
    logBytes: settings.limits.logBytes,
    secrets: secretsIn(process.env),
    ...(adapterOf(agent).converse
      ? { attendant: { module: packageFile('dist', 'agent-attendant.js'), input: briefOf(call) } }
      : { input: call.prompt }),
  };
}

/** The agent's own PATH leaves out the checkout, where the user may have installed it. */
async function locate(program: string, env: NodeJS.ProcessEnv): Promise<string> {
  if (program.includes('/') || (await which(program, { path: env.PATH, nothrow: true }))) return program;
  return (await which(program, { nothrow: true })) ?? program;
}

function briefOf({ readPinned, settings, ...call }: AgentCall): Brief {
  // A CLI would run it as one of its own commands.
  const prompt = /^\s*[/!$]/.test(call.prompt) ? `Your task:\n\n${call.prompt}` : call.prompt;
  // The brief is stored, and arguments may hold a secret.
  return { ...call, agent: { ...call.agent, command: undefined, args: [] }, prompt, prices: settings.prices };
}

function usageIn({ spent, sessionId }: AgentRecord, ending: AgentEnding, call: AgentCall): Usage {
  if (!spent && ending.kind === 'session-lost') return NO_USAGE;
  if (!spent && ending.kind === 'fault') {
    const neverStarted = !sessionId && ['missing', 'launch'].includes(ending.fault.kind);
    return { ...NO_USAGE, calls: neverStarted ? 0 : 1 };
  }
  return usageOf(spent, call.agent, call.settings.prices);
}
