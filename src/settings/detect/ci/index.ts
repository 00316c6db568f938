// Finds a repository's CI definitions, and reads them as steps.
import path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { pathMatcher } from '../../../domain/path-patterns.ts';
import { messageOf, oneLine } from '../../../domain/text.ts';
import { readTextFile } from '../../../system/text-file.ts';
import { isMapping } from '../../values.ts';
import type { RepositoryFiles } from '../repository-files.ts';
import { stepsOfActions } from './actions.ts';
import { stepsOfCircleci } from './circleci.ts';
import { includedByGitlab, stepsOfGitlab } from './gitlab.ts';
import type { CiStep, StepOfJob } from './step.ts';

const WORKFLOW = /^\.(github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/;
const CIRCLECI = /^\.circleci\/config\.ya?ml$/;
const GITLAB = /^\.gitlab-ci\.ya?ml$/;
const MOST_BYTES = 2 ** 20;

/** `unread` has each file that could not be read, with the reason. */
export async function readCi(
  root: string,
  { files }: RepositoryFiles,
): Promise<{ steps: CiStep[]; unread: string[] }> {
  const unread: string[] = [];
  const read = (file: string): Promise<unknown> =>
    readDefinition(root, file).catch((error: unknown) => {
      const [reason = ''] = messageOf(error).split('\n');
      unread.push(oneLine(reason.startsWith(file) ? reason : `${file}: ${reason.replace(/:$/, '.')}`, 300));
    });
  const steps: CiStep[] = [];
  const add = (file: string, found: StepOfJob[]): void =>
    void steps.push(...found.map((step) => ({ ...step, file })));

  for (const file of files.toSorted()) {
    if (WORKFLOW.test(file)) add(file, stepsOfActions(await read(file)));
    if (CIRCLECI.test(file)) add(file, stepsOfCircleci(await read(file)));
  }

  const gitlab = new Map<string, unknown>();
  // A set that grows is followed to its end.
  const wanted = new Set(files.filter((file) => GITLAB.test(file)));
  for (const file of wanted) {
    gitlab.set(file, await read(file));
    for (const included of files.filter(pathMatcher(includedByGitlab(gitlab.get(file)))))
      wanted.add(included);
  }
  const whole = [...gitlab.values()].filter(isMapping).reduce((all, each) => ({ ...each, ...all }), {});
  for (const [file, document] of gitlab) add(file, stepsOfGitlab(document, whole));
  return { steps, unread };
}

async function readDefinition(root: string, file: string): Promise<unknown> {
  const text = (await readTextFile(path.join(root, file), file, MOST_BYTES)) ?? '';
  const documents = parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: 'silent' });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw error;
  // GitLab allows a header, which is a document of its own.
  const values: unknown[] = [];
  for (const document of documents) values.push(document.toJS({ maxAliasCount: 10_000 }));
  return values.findLast(isMapping);
}
