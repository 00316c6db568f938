import { z } from 'zod';
import { CommentReply, EpochTime, OptionalText } from '../common/replies.ts';
import type { RepositoryApi } from '../common/repository-api.ts';
import { toPostedComment } from '../common/threads.ts';
import type { ForgeReview, LineComment } from '../types.ts';

const Review = CommentReply.extend({
  state: z.string(),
  commit_id: OptionalText,
  submitted_at: EpochTime.nullish(),
});
const ReviewComment = CommentReply.extend({
  pull_request_review_id: z.number().nullable(),
  in_reply_to_id: z.number().nullish(),
  path: z.string(),
  diff_hunk: OptionalText,
  line: z.number().nullish(),
  side: z.string().nullish(),
  subject_type: z.string().nullish(),
});

/** The list also has the account's own pending review. */
const VERDICTS: Partial<Record<string, ForgeReview['verdict']>> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes-requested',
  COMMENTED: 'commented',
  DISMISSED: 'dismissed',
};

export async function githubReviews({ http, repo }: RepositoryApi, number: number): Promise<ForgeReview[]> {
  // In this order, a review that is submitted meanwhile is never seen without its comments.
  const reviews = await http.list(`${repo}/pulls/${number}/reviews?per_page=100`, z.array(Review));
  if (reviews.length === 0) return [];
  const comments = await http.list(`${repo}/pulls/${number}/comments?per_page=100`, z.array(ReviewComment));
  comments.sort((a, b) => a.id - b.id);
  return reviews
    .sort((a, b) => (a.submitted_at ?? 0) - (b.submitted_at ?? 0))
    .flatMap((review) => {
      const verdict = VERDICTS[review.state];
      if (!verdict) return [];
      const own = comments.filter(({ pull_request_review_id }) => pull_request_review_id === review.id);
      return {
        ...toPostedComment(review),
        verdict,
        commit: review.commit_id,
        comments: own.map(toLineComment),
      };
    });
}

function toLineComment(comment: z.infer<typeof ReviewComment>): LineComment {
  const { id, in_reply_to_id, path, line, side, subject_type, diff_hunk } = comment;
  return {
    ...toPostedComment(comment),
    path,
    ...(line && side !== 'LEFT' && subject_type !== 'file' && { line }),
    hunk: diff_hunk,
    // Only a thread's first comment takes replies.
    thread: String(in_reply_to_id ?? id),
  };
}
