// A project whose `origin` is on a forge.
import type { HostedRepository } from './hosted-repository.ts';
import type { Options, Project } from './project.ts';
import { until } from './until.ts';

export const tracker = { use: 'forge', poll: '300ms' };
export const pullRequests = (more: object = {}) => ({ poll: '300ms', ...more });

export async function putOnForge(
  newProject: (options: Options) => Project,
  forge: HostedRepository,
  { settings, ...options }: Options,
) {
  const project = newProject({
    ...options,
    env: forge.env,
    settings: { forge: forge.location, steps: [], ...settings },
  });
  project.git('remote', 'add', 'origin', forge.remote);
  project.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  await forge.seen('main');

  /** Waits for the story's pull request, with another head than `after`. */
  const pullOf = (id: string, after?: string) =>
    until(`a pull request for ${id}`, async () =>
      (await forge.pulls()).findLast(({ head }) => head.ref.includes(`-${id}-`) && head.sha !== after),
    );
  /** Waits until the run says this of a story's pull request. */
  const says = (id: string, words: string) =>
    until(`"${words}" of ${id}`, async () =>
      (await project.status()).pullRequests.findLast(
        ({ stories, state, reason }) => stories.includes(id) && `${state}: ${reason}`.includes(words),
      ),
    );
  const fileOn = (branch: string, name: string) => {
    project.git('fetch', '--quiet', 'origin');
    return project.git('show', `origin/${branch}:${name}`);
  };
  const comment = (number: number, words: string) =>
    until(`a comment with "${words}"`, async () =>
      (await forge.comments(number)).find((body) => body.includes(words)),
    );
  const labelled = async (title: string, body = '') => {
    const number = await forge.issue(title, body);
    await forge.label(number);
    return number;
  };
  /** Reports green for each new head until the work is done. */
  async function withGreenCi<Result>(work: Promise<Result>) {
    const heads = new Set<string>();
    let isOver = false;
    void work.catch(() => undefined).finally(() => (isOver = true));
    await until('the run to end', async () => {
      for (const { head, state } of await forge.pulls()) {
        if (state !== 'open' || heads.has(head.sha)) continue;
        heads.add(head.sha);
        await forge.ci(head.sha, 'success');
      }
      return isOver;
    });
    return { result: await work, heads: heads.size };
  }
  return { forge, project, pullOf, says, fileOn, comment, labelled, withGreenCi };
}
