import { z } from 'zod';
import { AccountLogin } from '../common/replies.ts';
import { type RepositoryApi, unlessRefused } from '../common/repository-api.ts';
import { repositoryThreads } from '../common/threads.ts';
import type { Threads } from '../types.ts';
import { queryGithub } from './api.ts';

/** The role `maintain` is given as `write`, and `triage` as `read`. */
const Permission = z.object({ permission: z.string() });
const Viewer = z.object({ viewer: AccountLogin });

export function githubThreads(api: RepositoryApi): Threads {
  const { http, repo } = api;
  return repositoryThreads(api, {
    async ownLogin() {
      const reply = await http.send({ method: 'GET', path: 'user', expected: [403] });
      if (reply.status === 200) return http.parse(reply, AccountLogin);
      // An App's token, such as that of an Actions job, is no user's.
      const app = await unlessRefused(queryGithub(api, '{ viewer { login } }', {}, Viewer));
      if (!app) throw http.failure(reply);
      return app.viewer.replace(/(\[bot\])?$/, '[bot]');
    },
    async canWrite(login) {
      const found = await http.find(
        `${repo}/collaborators/${encodeURIComponent(login)}/permission`,
        Permission,
      );
      return ['admin', 'maintain', 'write'].includes(found?.permission ?? '');
    },
  });
}
