import type { Notifier } from '../domain/settings.ts';
import { messageOf, oneLine } from '../domain/text.ts';
import type { JobScope } from '../worktrees/worktree.ts';
import { runCommand } from './hooks.ts';
import type { RunFiles } from './workspace.ts';

export interface Notification {
  event: 'ask' | 'pause' | 'end';
  text: string;
  ask?: string;
}

type Message = Notification & { repository: string; branch: string; run: string };
type Webhook = Extract<Notifier, { kind: 'webhook' }>;

const WEBHOOK_TIMEOUT_MS = 10_000;

/** Gives a warning for each notifier that failed. None ever fails a run. */
export async function sendNotifications(
  run: RunFiles,
  scope: JobScope,
  { event, text, ask }: Notification,
): Promise<string[]> {
  const { root, branch, workflowId } = run.project;
  const message: Message = { event, text, ask, repository: root, branch, run: workflowId };
  const sent = run.rules.settings.notify.map(async (notifier, index) => {
    if (notifier.kind === 'webhook') return post(notifier, message);
    // The text travels on stdin and in a variable, never in the command.
    const place = { cwd: root, variables: { TIDEMILL_EVENT: event, TIDEMILL_TEXT: oneLine(text, 2000) } };
    const command = { command: notifier.run, input: `${JSON.stringify(message)}\n` };
    const { ok, output } = await runCommand(
      await run.site(),
      { ...scope, folder: `${scope.folder}-${index + 1}` },
      command,
      place,
    );
    if (!ok) throw new Error(`\`${oneLine(notifier.run, 80)}\` failed: ${oneLine(output)}`);
  });
  const results = await Promise.allSettled(sent);
  scope.signal.throwIfAborted();
  return results.flatMap((result) =>
    result.status === 'rejected' ? [`A notification was not sent: ${messageOf(result.reason)}`] : [],
  );
}

async function post({ url: setting, format }: Webhook, message: Message): Promise<void> {
  const url = setting.startsWith('$') ? process.env[setting.slice(1)] : setting;
  if (!url || !URL.canParse(url))
    throw new Error(`${setting.startsWith('$') ? setting : 'the webhook'} holds no URL`);
  // The rest of a webhook's URL is its secret.
  const { host } = new URL(url);
  const response = await fetch(url, {
    method: 'POST',
    ...bodyOf(format, message),
    signal: AbortSignal.timeout(WEBHOOK_TIMEOUT_MS),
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
