import type { Rejection } from '../../domain/evidence.ts';
import { codeFiles, type GateInput } from '../gate-input.ts';
import { commandBlock } from '../rejections.ts';
import { namesFile } from '../source/file-mentions.ts';
import { changesToUndo } from '../test-changes/changes-to-undo.ts';
import { tryWithout } from './base-tests.ts';
import { rejectTests, undeclaredChange } from './findings.ts';

const MOST_FILES = 3;

/**
 * Code that only tests load may be the product, or may give the tests their answers. If it is the product, its old
 * version passes the old tests too. That says nothing once the story may change what the tests expect.
 */
export async function baseHelpers(input: GateInput): Promise<Rejection | undefined> {
  const { testOnlyCode, testChanges, waived } = input;
  const hasOtherCode = codeFiles(input).filter(({ status }) => status === 'modified').length > 1;
  if (!hasOtherCode || waived.includes('removed-tests') || testChanges.some(({ permission }) => permission))
    return undefined;

  const rewritten = testOnlyCode.filter(({ removed }) => removed.length > 0).slice(0, MOST_FILES);
  for (const [index, file] of rewritten.entries()) {
    if (await loadsAnotherChange(input, file.path)) continue;
    const { failure } = await tryWithout(input, `base-helper-${index + 1}`, [
      ...(await changesToUndo(input)),
      file,
    ]);
    if (failure?.during !== 'check' || failure.tests?.failed === 0) continue;
    return rejectTests(input, 'base-tests', {
      problem: "With the base's version of just one of these files, which only tests load, the checks fail",
      findings: rewritten.map(undeclaredChange),
      evidence: commandBlock(failure),
    });
  }
  return undefined;
}

/** Its old version may then need the old version of that file too. */
async function loadsAnotherChange({ change }: GateInput, file: string): Promise<boolean> {
  const lines = String(await change.before(file)).split('\n');
  return change.files.some(({ path }) => path !== file && lines.some((line) => namesFile(line, path)));
}
