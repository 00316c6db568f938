import * as z from 'zod';
import type { ReplyShape } from '../domain/agent-reply.ts';
import type { AnswerOptions } from '../domain/answer-options.ts';
import { clip } from '../domain/text.ts';

// One definition serves twice. What a field accepts is lenient; what it gives, which a model is shown, is strict.

const SUMMARY_LENGTH = 20_000;
const TEXT_LENGTH = 2000;
const NAME_LENGTH = 500;

const text = (length: number): z.ZodType<string> =>
  z.preprocess((value) => (typeof value === 'string' ? clip(value, length) : value), z.string());
const name = text(NAME_LENGTH).refine((value) => value.trim() !== '', 'must not be blank');
const orElse = <T>(absent: T, field: z.ZodType<T>): z.ZodType<T> =>
  z.preprocess((value) => value ?? absent, field);
const list = <T>(item: z.ZodType<T>, description: string): z.ZodType<T[]> =>
  orElse([], z.array(item)).describe(description);

const criterion = z.object({
  met: z.boolean(),
  evidence: orElse('', text(TEXT_LENGTH)).describe(
    'What you saw that shows it: a file and line, a test, output.',
  ),
  // A command that was cut short would be another command.
  probe: orElse(
    '',
    z
      .string()
      .trim()
      .refine(({ length }) => length <= SUMMARY_LENGTH, 'is too long'),
  ).describe('A shell command that exits 0 only if the criterion holds. Empty if it cannot be run.'),
});

const finding = z.object({
  severity: z.enum(['blocking', 'minor']).describe('"blocking" only if the work must not stay as it is.'),
  file: orElse(null, text(NAME_LENGTH).nullable()).describe('Its path from the root of the repository.'),
  line: z.preprocess((value) => (Number.isInteger(value) ? value : null), z.number().nullable()),
  summary: text(TEXT_LENGTH).describe('What is wrong, and what follows from it.'),
});

const story = z.object({
  id: name.describe('Short and unique, such as G1.'),
  title: name,
  body: orElse('', text(SUMMARY_LENGTH)).describe('All that an engineer needs to do it alone, in Markdown.'),
  dependsOn: list(name, 'Ids of the stories that must land first.'),
  criteria: list(text(TEXT_LENGTH), 'Statements that can each be verified once it is done.'),
  paths: list(text(NAME_LENGTH), 'Globs of all that it may change. Leave empty unless you are sure.'),
  closes: list(name, 'Ids of the given findings that it fixes.'),
});

const LISTS = {
  paths: list(text(NAME_LENGTH), 'The files that you expect to add, change or delete.'),
  changesTests: list(
    z.object({
      file: name,
      why: orElse('', text(TEXT_LENGTH)),
      removes: orElse(false, z.boolean()).describe('True if tests or assertions in it are to go.'),
    }),
    'Existing tests whose expectations the story makes wrong. New tests do not belong here.',
  ),
  criteria: list(criterion, 'Exactly one entry for each acceptance criterion, in their order.'),
  findings: list(finding, 'The faults that you found. Empty if there are none.'),
  stories: list(story, 'The stories that you propose.'),
  resolved: list(name, 'Ids of the given findings that need no more work.'),
  actions: list(text(TEXT_LENGTH), 'What only a person can do, such as creating a key. Usually empty.'),
  deferred: list(text(TEXT_LENGTH), 'Work that you noticed and left because it is out of scope.'),
  notes: list(text(TEXT_LENGTH), 'Lasting facts about this repository that would save the next agent time.'),
};

export type Lists = { [Name in keyof typeof LISTS]: z.output<(typeof LISTS)[Name]> };

const SHAPES: Record<ReplyShape, { summary: string; lists: (keyof Lists)[]; judges?: true }> = {
  plan: { summary: 'The whole plan', lists: ['paths', 'changesTests'] },
  'plan-review': { summary: 'Why the plan will do, or what must change in it', lists: [], judges: true },
  implement: { summary: 'What you changed and why', lists: ['actions', 'deferred', 'notes'] },
  resolve: { summary: 'How you resolved the conflict', lists: ['actions', 'deferred', 'notes'] },
  qa: { summary: 'The reason for your verdict', lists: ['criteria'], judges: true },
  diagnose: { summary: 'The cause of the failures, and what to do about it', lists: [] },
  review: { summary: 'The reason for your verdict', lists: ['findings'], judges: true },
  judge: { summary: 'The reason for your verdict', lists: ['findings'], judges: true },
  decompose: { summary: 'How you divided the work', lists: ['stories', 'resolved'] },
};

const ASKS = '"question" if you cannot go on without an answer from a person.';
const VERDICT = z
  .enum(['ok', 'rejected', 'question'])
  .describe(`"ok" to accept, "rejected" to refuse, ${ASKS}`);
const COMPLETION = z.enum(['ok', 'question']).describe(`"ok" if you have done the task, ${ASKS}`);

// Options are a help to the person, so ones of the wrong shape are dropped and the reply stands.
const answer = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : '';
const OPTIONS = {
  options: z
    .preprocess((value) => (Array.isArray(value) ? value.map(answer) : []), z.array(z.string()))
    .describe('With a question: whole answers to choose from, without numbers. Otherwise empty.'),
  recommended: z
    .preprocess(answer, z.string())
    .describe('With a question: the answer that you would take, as it stands in "options". Otherwise empty.'),
};

// The story's title can stand in for a subject, so one of the wrong shape is dropped too.
const SUBJECT: z.ZodRawShape = {
  subject: z
    .preprocess((value) => (typeof value === 'string' ? clip(value.trim(), NAME_LENGTH) : ''), z.string())
    .describe('The subject of the commit message: one short line.'),
};

export type ShapedReply = {
  outcome: z.output<typeof VERDICT>;
  summary: string;
  subject?: string;
} & AnswerOptions &
  Partial<Lists>;

export function replyValidator(shape: ReplyShape): z.ZodType<ShapedReply> {
  const { summary, lists, judges } = SHAPES[shape];
  return z.object({
    outcome: judges ? VERDICT : COMPLETION,
    summary: text(SUMMARY_LENGTH).describe(`${summary}; or your question.`),
    ...(shape === 'implement' ? SUBJECT : {}),
    ...Object.fromEntries(lists.map((field) => [field, LISTS[field]])),
    ...OPTIONS,
  });
}

/** The JSON Schema for a model. It names no draft, because CLIs disagree on which they accept. */
export function replySchema(shape: ReplyShape): object {
  const { $schema, ...schema } = z.toJSONSchema(replyValidator(shape), { target: 'draft-7', io: 'output' });
  return schema;
}
