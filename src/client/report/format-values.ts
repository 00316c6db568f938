import { count, oneLine, shellQuoted } from '../../domain/text.ts';
import { type Budget, type Usage, weighedTokens } from '../../domain/usage.ts';

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const twoDigits = (amount: number): string => String(amount % 60).padStart(2, '0');
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${twoDigits(seconds)}s`;
  return `${Math.floor(minutes / 60)}h ${twoDigits(minutes)}m`;
}

/** How long something took, or has taken so far. Empty if it never started. */
export function formatSpan(span: { startedAt?: number; endedAt?: number }, now: number): string {
  return span.startedAt === undefined ? '' : formatDuration((span.endedAt ?? now) - span.startedAt);
}

/** In the local time zone, as 2027-01-31 17:05:09. */
export function formatTime(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace('T', ' ');
}

function formatDollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** A cost that was not reported is never shown as nothing. */
export function formatCost(usage: Pick<Usage, 'calls' | 'costUsd'> & Partial<Usage>): string {
  if (usage.calls === 0) return '';
  if (usage.costUsd === null) return 'unknown';
  return `${usage.unpricedCalls ? 'at least ' : ''}${formatDollars(usage.costUsd)}`;
}

export function formatUsage(usage: Usage): string {
  if (usage.calls === 0) return 'no agent calls';
  const tokens = weighedTokens(usage);
  const amounts = [count(usage.calls, 'agent call'), ...(tokens > 0 ? [formatTokens(tokens)] : [])];
  return `${amounts.join(', ')}, cost ${formatCost(usage)}`;
}

/** Empty if the size is not known. */
export function formatPromptBytes(bytes: number | null): string {
  return bytes === null ? '' : `${bytes.toLocaleString('en-US')} bytes of prompt`;
}

export function formatBudget({ usd, tokens, calls, time }: Budget): string {
  const limits = [
    usd !== undefined && formatDollars(usd),
    tokens !== undefined && formatTokens(tokens),
    calls !== undefined && count(calls, 'call'),
    time !== undefined && formatDuration(time),
  ];
  return limits.filter(Boolean).join(', ') || 'unlimited';
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 10);
}

/** One argument of a command that the user may paste into a shell. */
export function shellWord(text: string): string {
  const word = oneLine(text, Infinity);
  return /^[\w@%+:,./-]+$/.test(word) ? word : shellQuoted(word);
}

export function indent(text: string, prefix = '  '): string {
  return text.replace(/^(?=.)/gm, prefix);
}

function formatTokens(tokens: number): string {
  return `${tokens.toLocaleString('en-US')} tokens`;
}

export function describeCommandRun({ label, command }: { label: string; command: string }): string {
  return `[${label}] ${oneLine(command)}`;
}
