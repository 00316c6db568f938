import * as z from 'zod';
import { isMapping } from '../../values.ts';
import { dig } from '../repository-files.ts';
import { lenientList, lenientText, lenientVariables, type StepOfJob } from './step.ts';

const MOST_NESTING = 10;

const job = z.object({
  script: lenientList(z.string()),
  before_script: lenientList(z.string()),
  variables: lenientVariables,
  stage: lenientText,
  when: lenientText,
  only: lenientList(z.string()),
  allow_failure: z.unknown().optional(),
  environment: z.unknown().optional(),
  secrets: z.unknown().optional(),
});

/** The files of the same repository that a definition includes. They may be globs. */
export function includedByGitlab(document: unknown): string[] {
  const entry = z.union([z.string(), z.object({ local: z.string() }).transform(({ local }) => local)]);
  return lenientList(entry).parse(dig(document, 'include'));
}

/** `whole` is the definition with all that it includes, in which `extends` and `!reference` look things up. */
export function stepsOfGitlab(document: unknown, whole: Record<string, unknown>): StepOfJob[] {
  const names = isMapping(document) ? Object.keys(document).filter((name) => !name.startsWith('.')) : [];
  return names.flatMap((name) => {
    const before = dig(whole, 'default', 'before_script') ?? whole.before_script;
    const written: Record<string, unknown> = { before_script: before, ...extended(whole, name) };
    const [script, before_script] = [written.script, written.before_script].map((lines) =>
      followed(whole, lines),
    );
    const { variables, ...own } = job.parse({ ...written, script, before_script });
    const isRare = /^(manual|never|on_failure)$/.test(own.when ?? '') || own.only.join() === 'tags';
    const delivers = own.environment !== undefined || /deploy|release|publish/.test(own.stage ?? '');
    if (own.script.length === 0 || isRare || delivers || own.allow_failure === true) return [];
    // Both run in one shell, so a `cd` in the first holds for the second.
    const lines = [...own.before_script, ...own.script];
    return {
      job: name,
      folder: '.',
      script: lines.join('\n'),
      env: variables,
      amidSecrets: own.secrets !== undefined,
    };
  });
}

function extended(
  whole: Record<string, unknown>,
  name: string,
  callers: string[] = [],
): Record<string, unknown> {
  const own = whole[name];
  if (!isMapping(own) || callers.includes(name)) return {};
  const parents = lenientList(z.string()).parse(own.extends);
  return [...parents.map((parent) => extended(whole, parent, [...callers, name])), own].reduce(
    (all, each) => ({ ...all, ...each }),
  );
}

/** `!reference [.setup, script]` is read as a plain list, whose first entry names a job. */
function followed(whole: Record<string, unknown>, lines: unknown, depth = 0): unknown {
  if (!Array.isArray(lines) || depth > MOST_NESTING) return lines;
  const keys = lines.filter((line) => typeof line === 'string');
  const target = keys.length > 1 && keys.length === lines.length ? dig(whole, ...keys) : undefined;
  return target ? followed(whole, target, depth + 1) : lines.map((line) => followed(whole, line, depth + 1));
}
