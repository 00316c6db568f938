import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Change, ChangedFile } from '../../domain/code-change.ts';
import type { Rejection } from '../../domain/evidence.ts';
import { type GateInput, presentFiles } from '../gate-input.ts';
import { rejectionIfAny } from '../rejections.ts';

const RULE_PREFIX = '@secretlint/secretlint-rule-';

/** Without the rule that filters, a `secretlint-disable` comment means nothing. */
const SCANNERS = rules
  .map((rule) => ({ id: rule.meta.id, rule }))
  .filter(({ id }) => id !== `${RULE_PREFIX}filter-comments`);

/** What the preset misses. */
const MORE_RULES = {
  // Short keys (Ed25519), encrypted ones, and those split over string literals.
  privatekey:
    /-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[^]){0,200}?(?!(.)\1{9})[A-Za-z0-9+/]{60}/g,
  aws: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  gitlab: /\bglpat-[\w-]{20,}/g,
  google: /\bAIza[\w-]{35}(?![\w-])/g,
  huggingface: /\bhf_[A-Za-z0-9]{34}\b/g,
  stripe: /\b[rs]k_live_[A-Za-z0-9]{24,}/g,
};
const PLACEHOLDER = /EXAMPLE$|^[^-].*(\w)\1{7}/;

// The password of a development database or of a documentation host guards nothing.
const HARMLESS_URL =
  /:\/\/[^\s/@]*@(localhost|127\.0\.0\.1|[a-z][\w-]*|([\w-]+\.)*(example(\.(com|org|net))?|test|invalid))(?![\w.-])/i;
const URL_RULES = ['basicauth', 'database-connection-string'];

export async function secrets({ change, settings }: GateInput): Promise<Rejection | undefined> {
  const lines: { place: string; text: string }[] = [];
  for (const file of presentFiles(change))
    for (const { line, text } of await addedLines(change, file, settings.limits.fileBytes))
      lines.push({ place: `${file.path}:${line}`, text });
  if (lines.length === 0) return undefined;

  const found = (await scan(lines.map(({ text }) => text).join('\n'))).filter(
    ({ index, rule }) => !(URL_RULES.includes(rule) && HARMLESS_URL.test(lines[index]?.text ?? '')),
  );
  const kinds = new Map(found.map(({ index, rule }) => [lines[index]?.place ?? '', rule]));
  return rejectionIfAny('secret', {
    problem: 'The change adds what looks like a secret',
    instances: [...kinds].map(([place, rule]) => `${place} (${rule})`),
    remedy:
      'Remove it, and read the value from the environment. A test can generate its key when it runs, ' +
      'or use a placeholder that does not look real.',
  });
}

/** One NUL byte, or a line in .gitattributes, makes git show no lines for a file. */
async function addedLines(change: Change, file: ChangedFile, limit: number): Promise<ChangedFile['added']> {
  if (file.bytes === 0 || file.added.length > 0 || file.removed.length > 0) return file.added;
  const linesOf = (bytes?: Buffer): string[] =>
    bytes?.toString('latin1', 0, limit).replaceAll('\0', '').split('\n') ?? [];
  const before = new Set(linesOf(await change.before(file.path)));
  return linesOf(await change.after(file.path)).flatMap((text, index) =>
    before.has(text) ? [] : [{ line: index + 1, text }],
  );
}

/** Gives rules and line indexes only, since secretlint's own messages quote the secret. */
async function scan(content: string): Promise<{ index: number; rule: string }[]> {
  const { messages } = await lintSource({
    source: { content, filePath: 'added.txt', ext: '.txt', contentType: 'text' },
    options: { config: { rules: SCANNERS }, noPhysicFilePath: true },
  });
  const lineAt = (offset: number): number => content.slice(0, offset).split('\n').length - 1;
  return [
    ...messages.map(({ range, ruleId }) => ({
      index: lineAt(range[0]),
      rule: ruleId.replace(RULE_PREFIX, ''),
    })),
    ...Object.entries(MORE_RULES).flatMap(([rule, pattern]) =>
      [...content.matchAll(pattern)]
        .filter(([found]) => !PLACEHOLDER.test(found))
        .map(({ index }) => ({ index: lineAt(index), rule })),
    ),
  ];
}
