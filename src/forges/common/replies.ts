// The parts of replies that GitHub and Gitea share.
import { z } from 'zod';

/** A deleted account has no login, and anyone might register a stand-in such as `ghost`. */
export const AccountLogin = z
  .object({ login: z.string() })
  .nullish()
  .transform((account) => account?.login ?? '');

export const OptionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

export const EpochTime = z.iso.datetime({ offset: true }).transform((time) => Date.parse(time));

export const CommentReply = z.object({ id: z.number(), user: AccountLogin, body: OptionalText });

export const IssueReply = z.object({
  id: z.number(),
  number: z.number(),
  title: z.string(),
  body: OptionalText,
  user: AccountLogin,
  state: z.string(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])),
  comments: z.number(),
  updated_at: EpochTime,
  pull_request: z.unknown().optional(),
});
export type IssueReply = z.infer<typeof IssueReply>;

export const PullRequestReply = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  draft: z.boolean().optional(),
  merged_at: z.string().nullish(),
  merge_commit_sha: z.string().nullish(),
  head: z.object({ sha: z.string() }),
  base: z.object({ ref: z.string() }),
});
export type PullRequestReply = z.infer<typeof PullRequestReply>;
