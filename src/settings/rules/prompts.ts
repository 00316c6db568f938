import Mustache from 'mustache';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { type Fault, Refusal } from '../../domain/refusal.ts';
import type { Templates } from '../../domain/rules.ts';
import type { Settings } from '../../domain/settings.ts';
import { messageOf } from '../../domain/text.ts';
import { listFolder } from '../../system/files.ts';
import { packageFile } from '../../system/package-files.ts';
import type { KeyPath } from '../document.ts';
import { readSettingsText } from '../file.ts';
import type { SettingsReading } from '../index.ts';
import { collecting } from './collect-faults.ts';

export interface PinnedPrompts {
  prompts: Templates;
  /** The user's files among them. */
  files: string[];
}

/** In each prompt that ships, it follows the role's instructions. */
const PROJECT_PARTIAL = '{{> _project}}';

/** The prompts that ship, with the user's changes and stages. */
export async function pinPrompts(
  root: string,
  settings: Settings,
  placeOf: SettingsReading['placeOf'],
): Promise<PinnedPrompts> {
  const prompts = await shippedPrompts();
  const files: string[] = [];
  const faults: Fault[] = [];
  const read = (file: string, ...key: KeyPath): Promise<string | undefined> => {
    files.push(path.resolve(root, file));
    return collecting(faults, () => readTemplate(root, file, placeOf(...key)));
  };
  for (const [role, { add, replace }] of Object.entries(settings.prompts)) {
    const main = replace ? withContext(await read(replace, 'prompts', role, 'replace')) : prompts[role];
    const addition = add && (await read(add, 'prompts', role, 'add'));
    prompts[role] = withAddition(main, addition);
  }
  for (const [index, { name, prompt }] of settings.stages.entries()) {
    prompts[`stage:${name}`] = (await read(prompt, 'stages', index, 'prompt')) ?? '';
  }
  if (faults.length > 0) throw new Refusal(...faults);
  return { prompts, files };
}

/** A plain text asks for nothing, and would leave the agent without the story. */
function withContext(template = ''): string {
  return template.includes('{{') ? template : `${template}\n{{> _context}}\n`;
}

/** A plain text is the same for all stories, so it goes before the story's own text, where a provider can cache it. */
function withAddition(template = '', addition = ''): string {
  if (!addition) return template;
  const isEarly = !addition.includes('{{') && template.includes(PROJECT_PARTIAL);
  return isEarly
    ? template.replace(PROJECT_PARTIAL, (partial) => `${addition}\n${partial}`)
    : `${template}\n${addition}`;
}

export async function shippedPrompts(): Promise<Templates> {
  const names = (await listFolder(packageFile('prompts'))).filter((name) => name.endsWith('.md')).sort();
  const read = async (name: string): Promise<[string, string]> => [
    path.basename(name, '.md'),
    await readFile(packageFile('prompts', name), 'utf8'),
  ];
  return Object.fromEntries(await Promise.all(names.map(read)));
}

async function readTemplate(
  root: string,
  file: string,
  namedAt: Pick<Fault, 'file' | 'line'>,
): Promise<string> {
  const template = await readSettingsText(root, file);
  if (!template?.trim()) {
    const cause = `The prompt file ${file} ${template === undefined ? 'does not exist' : 'is empty'}.`;
    const remedy = "Write it, or correct its path from the repository's root.";
    throw new Refusal({ ...namedAt, cause, remedy });
  }
  try {
    Mustache.parse(template);
  } catch (error) {
    const [, cause = messageOf(error), offset] = /^(.*) at (\d+)$/s.exec(messageOf(error)) ?? [];
    throw new Refusal({
      file,
      line: offset ? template.slice(0, Number(offset)).trimEnd().split('\n').length : undefined,
      cause: `This is not a valid Mustache template: ${cause}.`,
      remedy:
        'Close every {{tag}} and {{#section}}. For a literal {{, change the delimiters first: {{=<% %>=}}',
    });
  }
  return `${template.trimEnd()}\n`;
}
