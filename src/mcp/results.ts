// Hosts limit how long a call may take and how much it may say. A result over either limit is kept for `more`.
import type { CallToolResult } from '@modelcontextprotocol/server';
import { setTimeout as sleep } from 'node:timers/promises';
import QuickLRU from 'quick-lru';
import { messageOf, withoutControls } from '../domain/text.ts';

interface Outcome {
  pages: string[];
  isError: boolean;
}

/** The SDK's clients give up after 60 s, and Claude Code warns of a result over 10,000 tokens. */
const LIMITS = { waitMs: 30_000, pageLength: 20_000 };
const KEPT_RESULTS = 20;

export class Results {
  private readonly kept = new QuickLRU<number, Promise<Outcome>>({ maxSize: KEPT_RESULTS });
  private readonly running = new Set<Promise<Outcome>>();
  private last = 0;

  constructor(private readonly limits = LIMITS) {}

  /** The first page of what the work gives, or of why it failed. */
  first(work: Promise<string>): Promise<CallToolResult> {
    const outcomeOf = (text: string, isError: boolean): Outcome => ({
      pages: pagesOf(withoutControls(text), this.limits.pageLength),
      isError,
    });
    const outcome = work.then(
      (text) => outcomeOf(text, false),
      (error: unknown) => outcomeOf(messageOf(error), true),
    );
    this.running.add(outcome);
    void outcome.then(() => this.running.delete(outcome));
    return this.pageOf(++this.last, outcome, 1);
  }

  async more(result: number, page: number): Promise<CallToolResult> {
    const outcome = this.kept.get(result);
    if (outcome) return this.pageOf(result, outcome, page);
    return reply(true, `There is no result ${result}, or it is no longer kept. Call the tool itself again.`);
  }

  /** Waits for the calls that are under way, but not for ever. */
  async finish(): Promise<void> {
    await this.inTime(Promise.all(this.running));
  }

  private async pageOf(result: number, pending: Promise<Outcome>, page: number): Promise<CallToolResult> {
    const outcome = await this.inTime(pending);
    if (outcome?.pages.length !== 1) this.kept.set(result, pending);
    const more = (next: number): string => `\`more\` with ${JSON.stringify({ result, page: next })}`;
    if (!outcome)
      return reply(false, `This is still under way. Do not repeat it: ${more(1)} gives its result.`);
    const { pages, isError } = outcome;
    const text = pages[page - 1];
    if (text === undefined) return reply(true, `Result ${result} ends with page ${pages.length}.`);
    if (pages.length === 1) return reply(isError, text);
    const next = page < pages.length ? ` ${more(page + 1)} gives the next.` : '';
    return reply(isError, text, `[Page ${page} of ${pages.length}.${next}]`);
  }

  private inTime<Value>(work: Promise<Value>): Promise<Value | undefined> {
    return Promise.race([work, sleep(this.limits.waitMs, undefined, { ref: false })]);
  }
}

function reply(isError: boolean, ...texts: string[]): CallToolResult {
  return { isError, content: texts.map((text) => ({ type: 'text', text })) };
}

/** Pages end with a line, unless that would leave them half empty. */
function pagesOf(text: string, length: number): string[] {
  const pages: string[] = [];
  let rest = text;
  while (rest.length > length) {
    const page = rest.slice(0, length);
    const lineEnd = page.lastIndexOf('\n') + 1;
    // Half of a surrogate pair is not valid text.
    const end = lineEnd > length / 2 ? lineEnd : length - (/[\ud800-\udbff]$/.test(page) ? 1 : 0);
    pages.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...pages, rest];
}
