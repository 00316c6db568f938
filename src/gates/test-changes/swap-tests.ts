import { parentsOf } from '../../domain/path-patterns.ts';
import type { GateInput } from '../gate-input.ts';
import type { TestChange } from './find-changes.ts';
import { withInlineTests } from '../source/inline-rust.ts';

/** The story's code, with these changes undone. */
export async function withBaseTests(
  input: GateInput,
  undone: Pick<TestChange, 'path' | 'mixed'>[],
): Promise<string> {
  const { commits, stacked, work, change } = input;
  const whole = undone.filter(({ mixed }) => mixed === undefined).map(({ path }) => path);
  // A file or link that took a folder's place has to go too.
  const folders = new Set(whole.flatMap(parentsOf));
  const inTheWay = change.files.map(({ path }) => path).filter((path) => folders.has(path));
  const tree = await commits.restore(stacked, work.base, [...new Set([...inTheWay, ...whole])]);
  const contents = undone.flatMap(({ path, mixed }) =>
    mixed === undefined ? [] : [[path, Buffer.from(mixed)] as const],
  );
  return commitWith(input, tree, new Map(contents), "The story's code with the base's tests");
}

/** The base's code, with the story's tests and these further files. */
export async function withStoryTests(input: GateInput, more: string[] = []): Promise<string> {
  const { commits, work, change, testChanges } = input;
  const whole = testChanges.filter(({ mixed }) => mixed === undefined).map(({ path }) => path);
  const tree = await commits.restore(work.base, work.commit, [...new Set([...whole, ...more])]);
  const contents = new Map<string, Buffer>();
  for (const { path, role, status, mixed } of testChanges) {
    if (role !== 'test' || mixed === undefined || status !== 'modified') continue;
    const [base, story] = await Promise.all([change.before(path), change.after(path)]);
    contents.set(path, Buffer.from(withInlineTests(String(base), String(story))));
  }
  return commitWith(input, tree, contents, "The base's code with the story's tests");
}

/** A commit on the base, of this commit or tree with these files replaced. */
export async function commitWith(
  { commits, work }: GateInput,
  treeish: string,
  contents: Map<string, Buffer>,
  message: string,
): Promise<string> {
  return commits.commit(
    contents.size === 0 ? treeish : await commits.overlay(treeish, contents),
    work.base,
    message,
  );
}
