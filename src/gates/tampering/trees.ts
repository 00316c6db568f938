import type { Submission } from '../submission.ts';
import type { TestChange } from './changes.ts';
import { withInlineTests } from './inline-rust.ts';

/** The story's code, with these changes undone. */
export async function withBaseTests(
  { commits, stacked, work, change }: Submission,
  undone: TestChange[],
): Promise<string> {
  const whole = undone.filter(({ grafted }) => grafted === undefined).map(({ path }) => path);
  // A file or link that took a folder's place has to make way.
  const inTheWay = change.files
    .map(({ path }) => path)
    .filter((path) => whole.some((file) => file.startsWith(`${path}/`)));
  const tree = await commits.restore(stacked, work.base, [...new Set([...inTheWay, ...whole])]);
  const grafts = undone.flatMap(({ path, grafted }) =>
    grafted === undefined ? [] : [[path, Buffer.from(grafted)] as const],
  );
  return commitWith({ commits, work }, tree, new Map(grafts), "The story's code with the base's tests");
}

/** The base's code, with the story's tests and these further files. */
export async function withStoryTests(submission: Submission, more: string[] = []): Promise<string> {
  const { commits, work, change, testChanges } = submission;
  const whole = testChanges.filter(({ grafted }) => grafted === undefined).map(({ path }) => path);
  const tree = await commits.restore(work.base, work.commit, [...new Set([...whole, ...more])]);
  const grafts = new Map<string, Buffer>();
  for (const { path, role, status, grafted } of testChanges) {
    if (role !== 'test' || grafted === undefined || status !== 'modified') continue;
    const [base, story] = await Promise.all([change.before(path), change.after(path)]);
    grafts.set(path, Buffer.from(withInlineTests(String(base), String(story))));
  }
  return commitWith(submission, tree, grafts, "The base's code with the story's tests");
}

async function commitWith(
  { commits, work }: Pick<Submission, 'commits' | 'work'>,
  tree: string,
  grafts: Map<string, Buffer>,
  message: string,
): Promise<string> {
  const commit = await commits.commit(tree, work.base, message);
  return grafts.size === 0
    ? commit
    : commits.commit(await commits.overlay(commit, grafts), work.base, message);
}
