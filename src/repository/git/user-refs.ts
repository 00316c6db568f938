import { Refusal } from '../../domain/refusal.ts';
import { messageOf, safeName } from '../../domain/text.ts';
import { digest } from '../../system/files.ts';
import type { Clone } from './clone.ts';
import { commitAsTidemill } from './commit-identity.ts';
import { landingKey, type StoryKey } from './commit-message.ts';
import { git } from './git.ts';
import { provenRefOf, refFolderOf } from './ref-names.ts';
import { readRefs, type RefUpdate, updateRefs } from './refs.ts';

/** All that Tidemill writes in the user's repository for one integration branch. */
export interface UserRefs {
  branch: string;
  proven: string;
  /** The base that the proven tip was built on. */
  base: string;
  /** The rest are folders, and end in a slash. */
  work: string;
  attempts: string;
  setAside: string;
  former: string;
  read(...names: string[]): Promise<Map<string, string>>;
  update(updates: RefUpdate[]): Promise<void>;
}

const FORMAT_REFS = 'refs/tidemill/format/';
const FORMAT = 1;

export async function openUserRefs(clone: Clone, branch: string): Promise<UserRefs> {
  const folder = refFolderOf(branch);
  let hasFormatRef = await checkFormat(clone);
  return {
    branch: `refs/heads/${branch}`,
    proven: provenRefOf(branch),
    base: `${folder}/base`,
    work: `${folder}/work/`,
    attempts: `${folder}/attempts/`,
    setAside: `${folder}/set-aside/`,
    former: `${folder}/former/`,
    read: (...names) => readRefs(clone.inUser, names),
    async update(updates) {
      const format = hasFormatRef ? [] : [await formatRefUpdate(clone)];
      await updateRefs(clone.userGitDir, clone.inUser, [...format, ...updates]).catch(explainClash);
      hasFormatRef = true;
    },
  };
}

/** Differs for each revision, and for an id that is used again for other work, also where the file system ignores case. */
export function storyRefName(story: StoryKey & { revision?: { id: string } }): string {
  const key = landingKey({ ...story, revision: story.revision?.id });
  return `${safeName(story.id)}-${story.revision ? 'revision-' : ''}${digest(key, 10)}`;
}

export function shortId(commit: string): string {
  return commit.slice(0, 12);
}

async function checkFormat({ root, inUser }: Clone): Promise<boolean> {
  const refs = [...(await readRefs(inUser, [FORMAT_REFS])).keys()];
  const newest = Math.max(0, ...refs.map((ref) => Number(ref.slice(FORMAT_REFS.length)) || 0));
  if (newest <= FORMAT) return newest === FORMAT;
  throw new Refusal({
    cause: `A newer Tidemill wrote refs/tidemill/ in ${root}: its format is ${newest}, and this version reads ${FORMAT}.`,
    remedy: 'Upgrade Tidemill.',
  });
}

/** The ref's name holds the version. It points at an empty commit, which every git tool can show. */
async function formatRefUpdate({ inUser }: Clone): Promise<RefUpdate> {
  const tree = await git(['mktree'], inUser);
  const to = await commitAsTidemill(inUser, { tree, message: `Tidemill's format ${FORMAT}\n` });
  return { ref: `${FORMAT_REFS}${FORMAT}`, to };
}

function explainClash(error: unknown): never {
  const [, other, ours] =
    /'refs\/heads\/(\S+)' exists; cannot create 'refs\/heads\/(\S+)'/.exec(messageOf(error)) ?? [];
  if (!other || !ours) throw error;
  throw new Refusal({
    cause: `Git cannot have a branch named ${ours} beside the branch ${other}.`,
    remedy: `Set \`branch\` in tidemill.yaml to another name, or rename ${other}.`,
  });
}
