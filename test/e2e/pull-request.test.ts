import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { useProjects } from '../support/home.ts';
import { BRANCH, stories, story } from '../support/project.ts';

const newProject = useProjects();

test("a pull request speaks of its own story, from an earlier run, under the implementer's subject", async () => {
  const project = newProject({
    backlog: stories(1),
    settings: { steps: ['qa'], commitMessage: '{subject}\n\n{summary}' },
    moves: {
      'S1 implement 1': `build; reply ok "Adds \\\`feed()\\\` to $PWD/src/S1.txt for me@${os.hostname()}. Fixes #1" '"subject":"feat: feed"'`,
    },
  });
  project.write({ 'zoo.txt': 'zoo\n' });
  project.commit('chore: open the zoo');
  await project.run();
  fs.appendFileSync(path.join(project.root, 'BACKLOG.md'), story('S2'));
  await project.run();
  expect(project.git('log', '--format=%s', `main..${BRANCH}`)).toBe('Build S2\nfeat: feed\n');
  expect(project.prompt('S2', 'implement')).toMatch(/\n\n- chore: open the zoo\n- Start$/m);
  expect(project.prompt('S1', 'qa')).toContain('feat: feed');

  const remote = path.join(project.notes, 'remote.git');
  project.git('init', '--quiet', '--bare', remote);
  project.git('remote', 'add', 'origin', remote);
  const gh = `#!/bin/sh\nprintf '%s\\n' "$@" > '${project.notes}/gh-arguments'\necho pull request 7\n`;
  fs.writeFileSync(path.join(project.notes, 'gh'), gh, { mode: 0o755 });
  project.env.PATH = project.notes + path.delimiter + project.env.PATH;
  await project.tidemill(['accept', 'S1', '--pr']);
  const sent = project.note('gh-arguments');
  expect(sent).toContain('--title\nfeat: feed\n');
  expect(sent).toContain('Adds `feed()` to src/S1.txt for someone. Fixes `#1`');
  expect(sent).toContain('- S1 is built (met, only read): in the diff');
  expect(sent).not.toMatch(/S2|cost|\$/i);
});
