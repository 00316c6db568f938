// Tidemill's one comment under an issue or a pull request. Its marker lists the commands that have been dealt with.
import QuickLRU from 'quick-lru';
import type { RunView } from '../../domain/run-view.ts';
import type { Threads } from '../../forges/types.ts';
import { digest } from '../../system/files.ts';
import { commandInComment, type CommentCommand } from '../text/comment-commands.ts';
import { bodyOfBlocks } from '../text/describe.ts';
import { forgeLine } from '../text/forge-text.ts';
import { markerOf, withMarker } from '../text/markers.ts';

export interface StatusThread {
  threads: Threads;
  id: string;
  /** Tells it from the threads of other trackers and forges. */
  place: string;
  /** Changes with each new comment. Without it, the comments are read every time. */
  version?: string;
  /** The stories that it is about. */
  stories: string[];
  /** Whether it is to get a comment even if it has none. */
  needsComment: boolean;
  /** Changes whenever `describe` would give another text. */
  fingerprint: string;
  describe(): Promise<string[]>;
}

/** Passes a command on to the live run. The run takes each `request` once. */
export type SendCommand = (
  command: Exclude<CommentCommand, { name: 'unknown' }>,
  by: string,
  request: string,
) => Promise<void>;

const STATUS = 'status';
const USAGE = 'The commands are `answer ASK TEXT`, `approve ASK`, `reject ASK`, `retry` and `skip`.';

/** What each thread was last seen and written with, so that an idle round asks the tracker nothing. */
const settled = new QuickLRU<string, string>({ maxSize: 10_000 });

/** With no run to `send` to, commands are left for the next one. */
export async function syncStatusComment(
  thread: StatusThread,
  view: RunView,
  send?: SendCommand,
): Promise<void> {
  const { threads, id, version } = thread;
  const ignored = view.notices.filter(({ request }) => request?.startsWith(`${requestPrefixOf(thread)}-`));
  const state = JSON.stringify([version, thread.fingerprint, ignored, view.epoch]);
  if (version !== undefined && settled.get(thread.place) === state) return;

  const [login, comments] = [await threads.ownLogin(), await threads.comments(id)];
  const own = comments.find((comment) => markerOf(comment, login)?.[0] === STATUS);
  const handled = new Set(own && markerOf(own, login));
  let response: string | undefined;
  for (const { id: comment, author, body } of comments) {
    const command = commandInComment(body, thread.stories);
    if (!command || !(await threads.canWrite(author))) continue;
    const key = digest(comment, 8);
    const request = `${requestPrefixOf(thread)}-${key}`;
    // One that is mistyped may still be corrected.
    if (send && command.name !== 'unknown' && !handled.has(key)) {
      await send(command, author, request);
      handled.add(key);
    }
    const refusal = ignored.findLast((notice) => notice.request === request)?.text;
    response = command.name === 'unknown' ? `That is no command. ${USAGE}` : refusal && forgeLine(refusal);
  }

  if (own ?? (thread.needsComment || response)) {
    const blocks = [
      ...(await thread.describe()),
      ...(response ? [`**The last command here:** ${response}`] : []),
    ];
    const body = withMarker([...new Set([STATUS, ...handled])], bodyOfBlocks(blocks));
    if (!own) await threads.comment(id, body);
    else if (own.body.replaceAll('\r\n', '\n').trim() !== body.trim())
      await threads.editComment(id, own.id, body);
  }
  if (send) settled.set(thread.place, state);
}

function requestPrefixOf({ place }: StatusThread): string {
  return `comment-${digest(place, 8)}`;
}
