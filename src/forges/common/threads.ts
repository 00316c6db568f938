import QuickLRU from 'quick-lru';
import { z } from 'zod';
import { fitBody } from '../text-limits.ts';
import type { PostedComment, Threads } from '../types.ts';
import { CommentReply } from './replies.ts';
import type { RepositoryApi } from './repository-api.ts';

/** Someone who loses access is trusted for no longer than this. */
const ACCOUNT_CACHE = { maxSize: 500, maxAge: 60_000 };

export function repositoryThreads(
  { http, repo }: RepositoryApi,
  accounts: Pick<Threads, 'ownLogin' | 'canWrite'>,
): Threads {
  const canWrite = remembered((login) => accounts.canWrite(login));
  const ownLogin = remembered(() => accounts.ownLogin());
  return {
    ownLogin: () => ownLogin(''),
    canWrite: async (login) => login !== '' && canWrite(login),
    async comments(thread) {
      const comments = await http.list(
        `${repo}/issues/${thread}/comments?per_page=100`,
        z.array(CommentReply),
      );
      return comments.sort((a, b) => a.id - b.id).map(toPostedComment);
    },
    async comment(thread, body) {
      await http.send({
        method: 'POST',
        path: `${repo}/issues/${thread}/comments`,
        body: { body: fitBody(body) },
      });
    },
    async editComment(_thread, comment, body) {
      await http.send({
        method: 'PATCH',
        path: `${repo}/issues/comments/${comment}`,
        body: { body: fitBody(body) },
      });
    },
  };
}

export function toPostedComment({ id, user, body }: z.infer<typeof CommentReply>): PostedComment {
  return { id: String(id), author: user, body };
}

function remembered<T>(ask: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const answers = new QuickLRU<string, T>(ACCOUNT_CACHE);
  return async (key) => {
    const known = answers.get(key);
    if (known !== undefined) return known;
    const answer = await ask(key);
    answers.set(key, answer);
    return answer;
  };
}
