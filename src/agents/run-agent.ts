import { mkdir } from 'node:fs/promises';
import which from 'which';
import type { CallEnding } from '../domain/call-result.ts';
import { withPathsFrom } from '../domain/text.ts';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.ts';
import { buildJob, runJob } from '../jobs/index.ts';
import type { Job } from '../jobs/job.ts';
import { mask } from '../jobs/mask.ts';
import { registryVariables } from '../jobs/sandbox/package-managers.ts';
import { resolveLinks, writeAtomically } from '../system/files.ts';
import { packageFile } from '../system/package-files.ts';
import { accessOf } from './access.ts';
import type { CommandLine, ConversationInput } from './adapter.ts';
import { adapterOf, commandOf } from './adapters/index.ts';
import { type AgentRecord, maskStrings, readRecord } from './call-record.ts';
import type { AgentCall, AgentResult } from './call-types.ts';
import { endingOf } from './classify-ending.ts';
import { agentEnvironment } from './environment.ts';
import { keepSessionAs } from './kept-sessions.ts';
import { isRefusedRequest } from './provider-errors.ts';
import { readReplyFile } from './reply-file.ts';
import { pricedUsage } from './usage.ts';

/** Starts the call, or attaches to it, or reads how it ended. Aborting only stops the watching. */
export async function runAgent(request: AgentCall, signal: AbortSignal): Promise<AgentResult> {
  // A CLI matches its rules against real paths, and prints those. On macOS, /tmp and /var are links.
  const call = { ...request, cwd: resolveLinks(request.cwd) };
  const launch = await adapterOf(call.agent).launch(call);
  await Promise.all([
    ...Object.entries(launch.files ?? {}).map(([file, content]) => writeAtomically(file, content)),
    ...(launch.folders ?? []).map((folder) => mkdir(folder, { recursive: true })),
  ]);
  const job = await jobOf(call, launch);
  const result = await runJob(job, signal);

  const unmasked = job.attendant ? await readRecord(call.folder) : await readReplyFile(call);
  // The next agent to read a plan or a finding works in another worktree, and must not be led into this one.
  const record = maskStrings(unmasked, (text) => withPathsFrom(call.cwd, mask(text, job.secrets)));
  if (record.sessionId && job.sandbox) keepSessionAs(call, record.sessionId);
  const ending = await endingOf(call, result.ending, record);
  const total = addUsage(call.session?.total ?? NO_USAGE, { ...NO_USAGE, ...record.spent });
  const isResumable = !record.outcome || !isRefusedRequest(record.outcome);
  return {
    ending,
    usage: usageIn(record, ending, call),
    ...(record.sessionId && isResumable ? { session: { id: record.sessionId, total } } : {}),
  };
}

async function jobOf(call: AgentCall, launch: CommandLine): Promise<Job> {
  const { agent, folder, cwd, settings } = call;
  const registries = settings.sandbox && registryVariables(process.env);
  const env = { ...registries, ...agentEnvironment(agent, call.checkout), ...call.variables, ...launch.env };
  const [name = '', ...firstArgs] = commandOf(agent);
  const program = locate(name, env);
  return buildJob(settings, {
    folder,
    command: [program, ...firstArgs, ...launch.args],
    cwd,
    env,
    access: settings.sandbox ? await accessOf(call, launch, program) : 'unlimited',
    timeoutMs: settings.timeouts.agent,
    ...(adapterOf(agent).converse
      ? { attendant: { module: packageFile('dist', 'agent-attendant.js'), input: conversationInputOf(call) } }
      : { input: call.prompt }),
  });
}

/** The agent's own PATH leaves out the checkout, where the user may have installed it. */
function locate(program: string, env: NodeJS.ProcessEnv): string {
  if (program.includes('/') || which.sync(program, { path: env.PATH, nothrow: true })) return program;
  return which.sync(program, { nothrow: true }) ?? program;
}

function conversationInputOf({ readPinned, settings, access, ...call }: AgentCall): ConversationInput {
  // A CLI would run it as one of its own commands.
  const prompt = /^\s*[/!$]/.test(call.prompt) ? `Your task:\n\n${call.prompt}` : call.prompt;
  // This is stored, and arguments may hold a secret.
  return { ...call, agent: { ...call.agent, command: undefined, args: [] }, prompt, prices: settings.prices };
}

function usageIn({ spent, sessionId, outcome }: AgentRecord, ending: CallEnding, call: AgentCall): Usage {
  if (!spent && outcome && isRefusedRequest(outcome)) return { ...NO_USAGE, calls: 1 };
  if (!spent && ending.kind === 'session-lost') return NO_USAGE;
  if (!spent && ending.kind === 'fault') {
    const neverStarted = !sessionId && ['missing', 'launch'].includes(ending.fault.kind);
    return { ...NO_USAGE, calls: neverStarted ? 0 : 1 };
  }
  return pricedUsage(spent, call.agent, call.settings.prices);
}
