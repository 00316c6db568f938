// A real run of 1,000 stories takes a quarter of an hour, and the page reads only what it leaves behind.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { provenRefOf } from '../../src/repository/git/ref-names.ts';
import { folderOf } from '../../test/support/processes.ts';
import { BRANCH, type Project } from '../../test/support/project.ts';

const readJson = (file: string) => JSON.parse(fs.readFileSync(file, 'utf8'));

/** After a run that landed S1, gives every other story a commit, and a copy of S1's steps and of its merge. */
export function landCopies(project: Project) {
  const folder = folderOf(project);
  const [run] = fs.readdirSync(path.join(folder, 'runs')).map((epoch) => path.join(folder, 'runs', epoch));
  const view = readJson(path.join(run, 'receipt.json'));
  const others = readJson(path.join(folder, 'rules', `${view.rules}.json`)).backlog.stories.slice(1);
  const commits = commitEach(project, others);

  const steps = path.join(run, 'steps');
  const records = fs
    .readdirSync(steps, { recursive: true, encoding: 'utf8' })
    .filter((name) => /^(story-S1|merge-1)\/[^/]+\/step\.json$/.test(name))
    .map((name) => [name, fs.readFileSync(path.join(steps, name), 'utf8')]);
  const first = view.stories.find(({ id }) => id === 'S1');
  view.stories = [first];
  others.forEach(({ id }, index) => {
    const [base, commit] = commits.slice(index);
    view.stories.push({ ...first, id, commit });
    for (const [name, text] of records) {
      const file = path.join(steps, name.replace('S1', id).replace('merge-1', `merge-${index + 2}`));
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(text.replace(/\bS1\b/g, id)), base, commit }));
    }
  });
  fs.writeFileSync(path.join(run, 'receipt.json'), JSON.stringify(view));
}

/** Gives the branch's commits, from S1's on. */
function commitEach(project: Project, stories: { id: string; hash: string }[]) {
  const data = (text: string) => `data ${text.length}\n${text}\n`;
  const commits = stories.map(({ id, hash }, index) => [
    `commit refs/heads/${BRANCH}\ncommitter Tester <tester@example.com> now\n`,
    data(`Build ${id}\n\nTidemill-Story: ${id}\nTidemill-Backlog: BACKLOG.md\nTidemill-Hash: ${hash}\n`),
    index === 0 ? `from refs/heads/${BRANCH}^0\n` : '',
    `M 644 inline src/${id}.txt\n${data(`${id}\n`)}`,
  ]);
  const options = { cwd: project.root, env: project.env, input: commits.flat().join('') };
  execFileSync('git', ['fast-import', '--quiet', '--date-format=now'], options);
  project.git('update-ref', provenRefOf(BRANCH), BRANCH);
  return project.git('rev-list', '--reverse', `main..${BRANCH}`).trim().split('\n');
}
