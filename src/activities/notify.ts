import { unescape } from 'node:querystring';
import type { AnswerOptions } from '../domain/answer-options.ts';
import type { Notifier } from '../domain/settings.ts';
import { messageOf, oneLine, withoutControls } from '../domain/text.ts';
import { succeeded } from '../jobs/classify-ending.ts';
import { buildJob, readLog, runJob } from '../jobs/index.ts';
import type { JobScope } from '../repository/worktrees/types.ts';
import type { RunFiles } from './run-files.ts';

export interface Notification extends AnswerOptions {
  event: 'ask' | 'pause' | 'end';
  text: string;
  ask?: string;
  story?: string;
}

type Message = Notification & { repository: string; branch: string; run: string };
type Webhook = Extract<Notifier, { kind: 'webhook' }>;

/** Short, because a run waits for its notifications before it ends. */
const TIMEOUT_MS = 15_000;

/** Gives a warning for each notifier that failed. None ever fails a run. */
export async function sendNotifications(
  run: RunFiles,
  scope: JobScope,
  { event, text, ask, story, options, recommended }: Notification,
): Promise<string[]> {
  const { root, branch, workflowId } = run.project;
  const message = {
    event,
    text: withoutControls(text),
    ask,
    story,
    options,
    recommended,
    repository: root,
    branch,
    run: workflowId,
  };
  const sent = run.rules.settings.notify.map((notifier, index) =>
    notifier.kind === 'webhook'
      ? post(notifier, message)
      : runNotifier(run, { ...scope, folder: `${scope.folder}-${index + 1}` }, notifier.run, message),
  );
  const results = await Promise.allSettled(sent);
  scope.signal.throwIfAborted();
  return results.flatMap((result) =>
    result.status === 'rejected' ? [`A notification was not sent: ${messageOf(result.reason)}`] : [],
  );
}

/** The text travels on stdin and in a variable, never in the command. */
async function runNotifier(
  run: RunFiles,
  { folder, signal }: JobScope,
  command: string,
  message: Message,
): Promise<void> {
  const { environment, settings } = await run.repository();
  const job = buildJob(settings, {
    folder,
    command,
    cwd: message.repository,
    env: { ...environment, TIDEMILL_EVENT: message.event, TIDEMILL_TEXT: message.text },
    access: 'unlimited',
    input: `${JSON.stringify(message)}\n`,
    timeoutMs: Math.min(TIMEOUT_MS, settings.timeouts.hook),
    mergeOutput: true,
  });
  const { ending } = await runJob(job, signal);
  if (succeeded(ending)) return;
  const output = oneLine(await readLog(folder, 'stdout', { maxBytes: 200 }));
  const how = ending.kind === 'timeout' ? 'timed out' : 'failed';
  throw new Error(`\`${oneLine(command, 80)}\` ${how}${output ? `: ${output}` : '.'}`);
}

async function post({ url: setting, format }: Webhook, message: Message): Promise<void> {
  const written = setting.startsWith('$') ? process.env[setting.slice(1)] : setting;
  if (!written || !URL.canParse(written))
    throw new Error(`${setting.startsWith('$') ? setting : 'the webhook'} holds no URL`);
  const url = new URL(written);
  // The rest of a webhook's URL is its secret.
  const { host, username, password } = url;
  const { headers, body } = bodyOf(format, message);
  // fetch refuses a URL that has a login in it.
  if (username || password) {
    const login = Buffer.from(`${unescape(username)}:${unescape(password)}`);
    headers.authorization = `Basic ${login.toString('base64')}`;
    url.username = url.password = '';
  }
  const response = await fetch(url, {
    method: 'POST',
    headers,
    body,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error(`${host} did not answer`);
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`${host} answered ${response.status}`);
}

function bodyOf(
  format: Webhook['format'],
  message: Message,
): { headers: Record<string, string>; body: string } {
  const line = `Tidemill (${message.run}): ${message.text}`;
  if (format === 'ntfy') return { headers: { title: `Tidemill: ${message.event}` }, body: line };
  // Slack would make links and mentions of these.
  const text = line.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return {
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(format === 'slack' ? { text, mrkdwn: false } : message),
  };
}
