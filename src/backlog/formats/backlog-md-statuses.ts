// The Backlog.md tool lets a project name its own statuses. The last one means done.
import path from 'node:path';
import { EVERYDAY_WORDS, meaningOf, plainWords, type StatusWords } from '../status-words.ts';
import { textsIn } from '../syntax/json-yaml-nodes.ts';

export interface TaskStatuses {
  /** As a tick writes them. */
  open: string;
  done: string;
  words: StatusWords;
}

const CONFIG_FILES = ['../config.yml', '../config.yaml', '../../backlog.config.yml'];
const STATUSES = /^statuses:.*(?:\n[ \t-].*)*/m;

export async function statusesFor(
  folder: string,
  read: (file: string) => Promise<string | undefined>,
): Promise<TaskStatuses> {
  const { parseYamlTree } = await import('../syntax/yaml.ts');
  const files = CONFIG_FILES.map((name) => path.join(folder, name)).filter((file) => !file.startsWith('../'));
  for (const file of files) {
    // The tool reads this file line by line, so the rest of it need not be YAML.
    const setting = STATUSES.exec((await read(file))?.replaceAll('\r', '') ?? '')?.[0];
    if (setting) return statusesAmong(textsIn(parseYamlTree(setting, file), 'statuses'));
  }
  return statusesAmong([]);
}

/** A board may start with "Ideas" or end with "Won't do", so what a word means comes before where it stands. */
function statusesAmong(names: string[]): TaskStatuses {
  const meaning = (name: string): string | undefined => meaningOf(plainWords(name));
  const [first, last] = [names[0], names.at(-1)].map((name) => (name && !meaning(name) ? name : undefined));
  const open = names.find((name) => EVERYDAY_WORDS.open.test(plainWords(name))) ?? first ?? 'To Do';
  const done = names.findLast((name) => meaning(name) === 'done') ?? last ?? 'Done';
  const or = (usual: RegExp, name: string): RegExp => new RegExp(`${usual.source}|^${plainWords(name)}$`);
  return { open, done, words: { open: or(EVERYDAY_WORDS.open, open), done: or(EVERYDAY_WORDS.done, done) } };
}
