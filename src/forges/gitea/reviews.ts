import { z } from 'zod';
import { CommentReply, EpochTime, OptionalText } from '../common/replies.ts';
import type { RepositoryApi } from '../common/repository-api.ts';
import { toPostedComment } from '../common/threads.ts';
import { fitBody } from '../text-limits.ts';
import type { ForgeReview, LineComment } from '../types.ts';
import { giteaList } from './api.ts';

const Review = CommentReply.extend({
  state: z.string(),
  commit_id: OptionalText,
  dismissed: z.boolean(),
  comments_count: z.number(),
  submitted_at: EpochTime,
});
const ReviewComment = CommentReply.extend({
  path: z.string(),
  diff_hunk: OptionalText,
  /** The line in the new file and in the old. One of them is 0. */
  position: z.number(),
  original_position: z.number(),
});

/** The list also has reviews that are pending, and requests for one. */
const VERDICTS: Partial<Record<string, ForgeReview['verdict']>> = {
  APPROVED: 'approved',
  REQUEST_CHANGES: 'changes-requested',
  COMMENT: 'commented',
};

export async function giteaReviews({ http, repo }: RepositoryApi, number: number): Promise<ForgeReview[]> {
  const path = `${repo}/pulls/${number}/reviews`;
  const listed = await giteaList(http, path, Review);
  const reviews: ForgeReview[] = [];
  listed.sort((a, b) => a.submitted_at - b.submitted_at || a.id - b.id);
  for (const review of listed) {
    const verdict = VERDICTS[review.state];
    if (!verdict) continue;
    const comments =
      review.comments_count > 0
        ? await http.get(`${path}/${review.id}/comments`, z.array(ReviewComment))
        : [];
    // Gitea dismisses a request for changes when its author makes another, but what it asked for stands.
    const last = listed.findLast(({ user, state }) => user === review.user && state === 'REQUEST_CHANGES');
    const isFollowedUp = verdict === 'changes-requested' && last?.dismissed === false;
    reviews.push({
      ...toPostedComment(review),
      verdict: review.dismissed && !isFollowedUp ? 'dismissed' : verdict,
      commit: review.commit_id,
      comments: comments.sort((a, b) => a.id - b.id).map(toLineComment),
    });
  }
  return reviews;
}

/** The API has no replies, but comments on the same line are shown as one thread. */
export async function replyOnGitea(
  { http, repo }: RepositoryApi,
  number: number,
  to: LineComment,
  body: string,
): Promise<void> {
  const line = Number(to.thread.slice(0, to.thread.indexOf(':')));
  const place = line < 0 ? { old_position: -line } : { new_position: line };
  const comments = [{ path: to.path, body: fitBody(body), ...place }];
  await http.send({
    method: 'POST',
    path: `${repo}/pulls/${number}/reviews`,
    body: { event: 'COMMENT', comments },
  });
}

function toLineComment(comment: z.infer<typeof ReviewComment>): LineComment {
  const { path, position, original_position, diff_hunk } = comment;
  return {
    ...toPostedComment(comment),
    path,
    ...(position > 0 && { line: position }),
    hunk: diff_hunk,
    // A line of the old file is negative, as in Gitea's own records.
    thread: `${position || -original_position}:${path}`,
  };
}
