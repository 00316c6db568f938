import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { loadBacklog, tickStory } from '../../src/backlog/index.ts';

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-backlog-')));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

/** A folder with these files. The first is the backlog. */
export function project(files: Record<string, string | Buffer>) {
  const root = fs.mkdtempSync(path.join(scratch, 'project-'));
  const at = (file) => path.join(root, file);
  const write = (file, content) => {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true });
    fs.writeFileSync(at(file), content);
  };
  for (const [file, content] of Object.entries(files)) write(file, content);
  const [file] = Object.keys(files);
  const load = (options = {}) => loadBacklog({ root, file, ...options });
  const read = async (file) => (fs.existsSync(at(file)) ? fs.readFileSync(at(file)) : undefined);
  return {
    root,
    write,
    load,
    bytes: () => fs.readFileSync(at(file)),
    text: (name = file) => fs.readFileSync(at(name), 'utf8'),
    /** Resolves to the files that changed. */
    async mark(id, done = true, loaded?) {
      const backlog = loaded ?? (await load());
      const story = backlog.stories.find((each) => each.id === id);
      const changed = await tickStory({ backlog, story, done, read });
      for (const [file, content] of changed) write(file, content);
      return [...changed.keys()];
    },
  };
}

export const load = (files, options = {}) => project(files).load(options);
export const states = ({ stories }) =>
  Object.fromEntries(stories.map(({ id, status }) => [id, status.state]));
export const edges = ({ stories }) => Object.fromEntries(stories.map(({ id, dependsOn }) => [id, dependsOn]));
export const warnedLines = ({ warnings }) => warnings.map(({ line }) => line);
