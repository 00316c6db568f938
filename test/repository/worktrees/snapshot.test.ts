import { sampleProject, sh } from './sample.ts';

const EDIT = 'echo two > a.txt; rm src/old.txt; echo new > src/new.txt; touch out.log';
const PROJECT = 'echo "*.log" > .gitignore; mkdir src; echo old > src/old.txt';

test("an agent's commits, git settings and tools do not change the snapshot", async () => {
  const sample = await sampleProject(PROJECT);
  const trees = [];
  for (const script of [
    EDIT,
    `git checkout -qb mine; ${EDIT}; git add -A; git commit -qm mine`,
    `git update-index --assume-unchanged a.txt; echo new.txt >> .git/info/exclude; ${EDIT}`,
    `${EDIT}; touch .git/index.lock; git config core.worktree /nowhere`,
    `${EDIT}; rm -rf .git; git init -q src`,
    `${EDIT}; mkdir .agent; touch .agent/history`,
    `${EDIT}; mkdir src/__pycache__; touch src/__pycache__/new.pyc .DS_Store`,
  ]) {
    const worktree = await sample.prepared();
    sh(worktree.path, script);
    trees.push((await worktree.takeWork()).tree);
  }
  expect(new Set(trees).size).toBe(1);
  expect(sample.filesOf(trees[0])).toEqual(['.gitignore', 'a.txt', 'src/new.txt']);
  expect(sh(sample.repository.clone.gitDir, `git show ${trees[0]}:a.txt`)).toBe('two');
});

test('a snapshot holds the files of nested repositories, and follows changes of kind', async () => {
  const sample = await sampleProject(`${PROJECT}; mkdir lib; touch lib/old.txt`);
  const worktree = await sample.prepared();
  sh(worktree.path, 'git init -q app; git init -q app/inner; touch app/main app/debug.log app/inner/part');
  sh(worktree.path, 'rm a.txt; mkdir a.txt; touch a.txt/inside; rm -r src; ln -s lib src');

  const files = ['.gitignore', 'a.txt/inside', 'app/inner/part', 'app/main', 'lib/old.txt', 'src'];
  expect(sample.filesOf((await worktree.takeWork()).tree)).toEqual(files);
});

test('a worktree that was deleted does not count as deleting every file', async () => {
  const sample = await sampleProject();
  const worktree = await sample.prepared();
  sh(sample.folder, 'rm -rf worktrees');
  expect(sample.filesOf((await worktree.takeWork()).tree)).toEqual(['a.txt']);
});

test('a file that was committed against its attributes is neither work nor dirt', async () => {
  const sample = await sampleProject();
  const commit = await sample.commit({ '.gitattributes': '*.bat text eol=lf\n', 'run.bat': 'echo\r\n' });
  const worktree = await sample.prepared('run/story', commit);
  sh(worktree.path, 'touch run.bat');
  expect((await worktree.takeWork()).tree).toBe(await sample.repository.commits.treeOf(commit));
  const results = await sample.worktrees.check(
    sample.request(['touch run.bat', 'chmod +x run.bat'], { commit }),
  );
  expect(results.map(({ verdict }) => verdict)).toEqual(['green', 'dirty']);
});

test('work beside a copied file counts, even where set-up keeps its folders whole', async () => {
  const sample = await sampleProject('', {
    copy: ['config/.env'],
    setup: [{ run: 'true' }],
    teardown: ['true'],
  });
  sh(sample.root, 'mkdir config; touch config/.env');
  const worktree = await sample.prepared();
  expect(sh(worktree.path, 'touch config/app.js; git status --porcelain -uall')).toBe('?? config/app.js');
  expect(sample.filesOf((await worktree.takeWork()).tree)).toEqual(['a.txt', 'config/app.js']);
});
