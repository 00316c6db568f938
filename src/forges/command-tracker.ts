// Any program as a tracker. docs/trackers.md has the protocol.
import { execa } from 'execa';
import { z } from 'zod';
import { Refusal } from '../domain/refusal.ts';
import type { TrackerSettings } from '../domain/settings.ts';
import { oneLine, parseJson } from '../domain/text.ts';
import { mask } from '../jobs/mask.ts';
import { secretsIn } from '../jobs/secrets.ts';
import { kill } from '../system/process-identity.ts';
import { type Issue, ServiceUnavailable, type Tracker } from './types.ts';

type ProgramSettings = Pick<Extract<TrackerSettings, { use: 'command' }>, 'command' | 'label'>;

const PROTOCOL_VERSION = 1;
const TIME_LIMIT_MS = 60_000;
/** `EX_TEMPFAIL` of sysexits.h. */
const UNAVAILABLE = 75;
/** The author of an issue that names none: the program vouches for it. */
const PROGRAM = '(the program)';

const name = z.union([z.string().min(1), z.int().transform(String)]);
const id = name.pipe(
  z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,79}$/u, 'letters, digits and . _ - only'),
);
const time = z.union([z.number(), z.iso.datetime({ offset: true }).transform(Date.parse)]);

const issue = z
  .object({
    id,
    title: z.string(),
    body: z.string().default(''),
    author: name.default(PROGRAM),
    labelled: z.object({ by: name, at: time }).optional(),
    changedAt: time.optional(),
    version: name.optional(),
    blockers: z.array(name).default([]),
    parent: name.optional(),
    children: z.array(name).default([]),
    priority: z.number().optional(),
  })
  // What the program does not date may have changed just now.
  .transform(({ changedAt = Date.now(), version = String(changedAt), ...rest }): Issue => ({
    ...rest,
    changedAt,
    version,
  }));
const comment = z.object({ id: name, author: name, body: z.string() });

export function openCommandTracker(
  settings: ProgramSettings,
  root: string,
  limitMs = TIME_LIMIT_MS,
): Tracker {
  const [program = '', ...args] = settings.command;

  async function ask<Reply>(method: string, fields: object, reply: z.ZodType<Reply>): Promise<Reply> {
    const input = `${JSON.stringify({ version: PROTOCOL_VERSION, method, label: settings.label, ...fields })}\n`;
    const subprocess = execa(program, args, { cwd: root, input, reject: false, detached: true });
    // Its children would keep the pipes open, so the whole group is ended.
    const timer = setTimeout(() => subprocess.pid && kill(-subprocess.pid, 'SIGKILL'), limitMs);
    const { stdout, stderr, exitCode, signal, originalMessage } = await subprocess.finally(() =>
      clearTimeout(timer),
    );
    const secrets = secretsIn(process.env);
    const said = oneLine(mask(stderr, secrets).slice(-400), 400);
    const subject = `The tracker's program ${program}`;
    if (signal) throw new ServiceUnavailable(`${subject} did not answer "${method}" in time, or was killed.`);
    if (exitCode === UNAVAILABLE) throw new ServiceUnavailable(`The tracker is unavailable. ${said}`.trim());
    if (exitCode === undefined)
      throw new Refusal({
        cause: `${subject} cannot be started: ${originalMessage ?? ''}`,
        remedy: "Give its path from the repository's root in tracker.command, and make it executable.",
      });
    if (exitCode !== 0)
      throw new Refusal({
        cause: `${subject} failed at "${method}" with exit code ${exitCode}. ${said}`.trim(),
      });

    const json = stdout.trim() ? parseJson(stdout) : null;
    const parsed = reply.safeParse(withoutNulls(json));
    if (json !== undefined && parsed.success) return parsed.data;
    const fault = json === undefined || !parsed.error ? 'It is not JSON.' : z.prettifyError(parsed.error);
    throw new Refusal({
      cause: `${subject} gave a reply to "${method}" that Tidemill cannot use. ${oneLine(mask(fault, secrets), 400)}`,
      remedy: 'Print one JSON value on stdout, as docs/trackers.md describes, and all else on stderr.',
    });
  }
  const tell = async (method: string, fields: object): Promise<void> => {
    await ask(method, fields, z.unknown());
  };

  return {
    issues: () => ask('issues', {}, z.array(issue)),
    // A program that lists only its backlog cannot say more, and a dependency leaves the backlog when it is done.
    stateOf: async (id) => {
      const state = await ask('stateOf', { id }, z.enum(['open', 'closed', 'missing']).default('closed'));
      return state === 'missing' ? undefined : state;
    },
    hasLabel: () => Promise.resolve(true),
    create: (draft) => ask('create', draft, id),
    close: (id) => tell('close', { id }),
    reference: (id) => id,
    ownLogin: () => ask('ownLogin', {}, name.default('tidemill')),
    canWrite: async (login) => login === PROGRAM || ask('canWrite', { login }, z.boolean().default(false)),
    comments: (id) => ask('comments', { id }, z.array(comment).default([])),
    comment: (id, body) => tell('comment', { id, body }),
    editComment: (id, comment, body) => tell('editComment', { id, comment, body }),
  };
}

/** jq and Python print `null` for what they lack. */
function withoutNulls(json: unknown): unknown {
  if (Array.isArray(json)) return json.map(withoutNulls);
  if (typeof json !== 'object' || json === null) return json ?? undefined;
  return Object.fromEntries(Object.entries(json).map(([key, value]) => [key, withoutNulls(value)]));
}
