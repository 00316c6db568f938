// What has been said on a pull request by those whose word counts.
import { inline } from '../../domain/text.ts';
import type { CiResult, Forge, ForgeReview, LineComment, PostedComment } from '../../forges/types.ts';
import { commandInComment } from '../text/comment-commands.ts';
import { markerOf } from '../text/markers.ts';

/** Its `key` names it for good, on record and in the marker of its answer. */
export type Feedback = { key: string } & (
  | { kind: 'review'; author: string; body: string }
  | { kind: 'line'; comment: LineComment }
  /** It asks for nothing by itself, and goes along with the next revision. */
  | { kind: 'remark'; author: string; body: string }
  | { kind: 'ci'; result: CiResult }
);

export interface Discussion {
  feedback: Feedback[];
  /** The keys that Tidemill's comments answer. */
  answered: Set<string>;
  /** The last verdict of each person who can write. */
  verdicts: ForgeReview[];
}

/** `reviewers` are further accounts that may ask for changes. They cannot approve. */
export async function readDiscussion(forge: Forge, number: number, reviewers: string[]): Promise<Discussion> {
  const [login, reviews, comments] = [
    await forge.ownLogin(),
    await forge.reviews(number),
    await forge.comments(String(number)),
  ];
  const all = [...reviews, ...reviews.flatMap((review) => review.comments), ...comments];
  const writers = new Set<string>();
  for (const author of new Set(all.map((each) => each.author)))
    if (await forge.canWrite(author)) writers.add(author);

  const isNamed = (author: string): boolean =>
    reviewers.some((name) => name.toLowerCase() === author.toLowerCase());
  const counts = (said: PostedComment): boolean =>
    (writers.has(said.author) || isNamed(said.author)) && said.body.trim() !== '' && !markerOf(said, login);

  const asking = reviews.filter(({ verdict }) => verdict === 'changes-requested' || verdict === 'commented');
  const feedback: Feedback[] = [
    ...asking
      .filter(counts)
      .map(({ id, author, body }) => ({ kind: 'review' as const, key: `review-${id}`, author, body })),
    ...reviews
      .filter(({ verdict }) => verdict !== 'dismissed')
      .flatMap((review) => review.comments.filter(counts))
      .map((comment) => ({ kind: 'line' as const, key: `line-${comment.id}`, comment })),
    ...comments
      .filter((comment) => counts(comment) && !commandInComment(comment.body))
      .map(({ id, author, body }) => ({ kind: 'remark' as const, key: `comment-${id}`, author, body })),
  ];
  const judging = reviews.filter(({ author, verdict }) => writers.has(author) && verdict !== 'commented');
  return {
    feedback,
    answered: new Set(all.flatMap((said) => markerOf(said, login) ?? [])),
    verdicts: [...new Map(judging.map((review) => [review.author, review])).values()],
  };
}

/** Why the reviews do not let this head be merged, if they do not. */
export function reviewObjection(
  verdicts: ForgeReview[],
  head: string,
  needsApproval: boolean,
): string | undefined {
  const objectors = verdicts
    .filter(({ verdict }) => verdict === 'changes-requested')
    .map(({ author }) => author);
  if (objectors.length > 0) return `Waits for another review by ${inline(objectors)}, who asked for changes`;
  const isApproved = verdicts.some(({ verdict, commit }) => verdict === 'approved' && commit === head);
  return needsApproval && !isApproved ? 'Waits for an approval' : undefined;
}
