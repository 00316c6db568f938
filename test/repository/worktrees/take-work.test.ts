import fs from 'node:fs';
import path from 'node:path';
import { listTree } from '../../../src/repository/git/listing.ts';
import { applyCaseRenames, undoCaseRenames } from '../../../src/repository/worktrees/case-renames.ts';
import { gitIn } from '../../../src/repository/worktrees/checkout.ts';
import { sampleProject, sh } from './sample.ts';

const IGNORES =
  'printf "%s\\n" lib/ build/ dist/ coverage/ node_modules/ "*.log" "*.csv" .env /app > .gitignore';

/** What is taken of a worktree in which an agent has run the script. */
async function after(script: string, project = IGNORES, isWanted?: (folder: string) => boolean) {
  const sample = await sampleProject(project);
  const worktree = await sample.prepared();
  sh(worktree.path, script);
  const { tree, omissions, leftOut } = await worktree.takeWork(isWanted);
  const inClone = (command: string) => sh(sample.repository.clone.gitDir, command);
  const isKept = (text: string) =>
    leftOut.length > 0 && inClone(`git log --oneline -m -S${text} ${leftOut.join(' ')}`) !== '';
  return { sample, worktree, files: sample.filesOf(tree), omissions, leftOut, isKept };
}

test('an ignored file is taken if the agent added it with git add -f', async () => {
  const { files, omissions } = await after(
    'mkdir -p web/lib dist; touch web/lib/a.js dist/b.js dist/c.js; git add -f web/lib/a.js dist/b.js',
  );
  expect(files).toEqual(['.gitignore', 'a.txt', 'dist/b.js', 'web/lib/a.js']);
  expect(omissions).toEqual([]);
});

test('an ignored file that someone seems to have written is named and kept', async () => {
  const written = ['new/rates.csv', 'src/build/plan.js', 'test/fixtures/server.log', 'web/lib/format.js'];
  const { files, omissions, isKept } = await after(
    `mkdir -p new src/build test/fixtures web/lib; touch new/read.js; for file in ${written.join(' ')}; do echo precious > $file; done`,
  );
  expect(files).toEqual(['.gitignore', 'a.txt', 'new/read.js']);
  expect(omissions).toEqual([{ kind: 'ignored', names: written }]);
  expect(isKept('precious')).toBe(true);
});

test.each([
  ['beside the namesake of a source file elsewhere', 'web/lib/index.js'],
  ['in a folder for output, if it is a script', 'build/webpack.config.js'],
  ['that a test compares with', 'tests/expected.log'],
])('an ignored file %s is named', async (_, file) => {
  const project = `${IGNORES}; mkdir server tests web; touch server/index.ts tests/a.js web/a.js`;
  const { omissions } = await after(`mkdir -p ${path.dirname(file)}; touch ${file}`, project);
  expect(omissions).toEqual([{ kind: 'ignored', names: [file] }]);
});

test('many files in an ignored folder that is not named as output are kept', async () => {
  const { isKept } = await after(
    'mkdir -p web/lib; for n in $(seq 120); do touch web/lib/$n.svg; done; echo precious > web/lib/z.js',
  );
  expect(isKept('precious')).toBe(true);
});

test("a file that is left out passes through git's filters on its way to a ref", async () => {
  const project = `${IGNORES}; echo '*.csv filter=secret' > .gitattributes; git config filter.secret.clean 'tr a-z n-za-m'`;
  const { isKept } = await after('echo precious > keys.csv', project);
  expect([isKept('precious'), isKept('cerpvbhf')]).toEqual([false, true]);
});

test('an edit to a file that set-up made is named, if the file is not ignored or was added by force', async () => {
  const sample = await sampleProject(IGNORES, {
    setup: [{ run: 'touch plain forced.csv other.csv untouched' }],
  });
  const worktree = await sample.prepared();
  sh(worktree.path, 'touch -t 209901010000 plain forced.csv other.csv; git add -f forced.csv');
  expect((await worktree.takeWork()).omissions).toEqual([{ kind: 'set-up', names: ['plain', 'forced.csv'] }]);
});

test.each([
  ['', ''],
  [', also when the sandbox has removed its repository', 'rm -r .git/modules'],
])('a new submodule is named, and its files are not taken%s', async (_, then) => {
  const { files, omissions } = await after(
    `git init -q ../inner; (cd ../inner; touch in.txt; git add -A; git commit -qm Inner)
     git -c protocol.file.allow=always submodule add -q "$PWD/../inner" third
     ${then}`,
  );
  expect(files).toEqual(['.gitignore', '.gitmodules', 'a.txt']);
  expect(omissions).toEqual([{ kind: 'new-submodule', names: ['third/'] }]);
});

test('ordinary build output is no news', async () => {
  const { omissions, leftOut } = await after(
    `mkdir -p dist coverage lib node_modules/a pkg/build docs/build
     touch dist/app.js coverage/index.html lib/main.js lib/main.d.ts node_modules/a/index.js pkg/build/x.js debug.log .env app
     chmod +x app; for n in $(seq 60); do touch docs/build/$n.html; done`,
    `${IGNORES}; mkdir src pkg; touch src/main.ts pkg/package.json`,
  );
  expect({ omissions, leftOut }).toEqual({ omissions: [], leftOut: [] });
});

test('a name that is not UTF-8 is taken, and does not stay for the next story', async () => {
  const { sample, worktree, files } = await after(
    `mkdir é; echo x > "$(printf 'é/caf\\351.txt')"; echo x > "$(printf 'caf\\351.txt')"`,
  );
  expect(files.slice(2)).toEqual(['"caf\\351.txt"', '"\\303\\251/caf\\351.txt"']);
  await worktree.prepare(sample.base, sample.base, sample.scope());
  expect(fs.readdirSync(worktree.path).sort()).toEqual(['.git', '.gitignore', 'a.txt']);
});

test('what git cannot store is named, and the rest is taken', async () => {
  const { files, omissions } = await after(
    'rm a.txt; mkfifo a.txt; mkdir git~1; touch git~1/x; for n in 1 2 3; do touch $n.txt; done',
  );
  expect(files).toEqual(['.gitignore', '1.txt', '2.txt', '3.txt', 'a.txt']);
  expect(omissions).toEqual([{ kind: 'unstorable', names: ['a.txt', 'git~1/x'] }]);
});

test('files and folders without read permission are taken', async () => {
  const { files, omissions } = await after(
    'mkdir shut; touch shut/in.txt closed.txt; chmod 0 shut closed.txt',
  );
  expect({ files, omissions }).toEqual({
    files: ['.gitignore', 'a.txt', 'closed.txt', 'shut/in.txt'],
    omissions: [],
  });
});

test('unignored dependencies are left out, unless they are tracked, asked for or test data', async () => {
  const script = `for folder in node_modules/a action/node_modules/b asked/node_modules/c test/fixtures/node_modules/d test/e2e/node_modules/e env/lib; do
    mkdir -p $folder; touch $folder/x.js; done; touch env/pyvenv.cfg; git add -A`;
  const project = 'mkdir -p action/node_modules; touch action/node_modules/old.js';
  const { files, omissions } = await after(script, project, (folder) => folder === 'asked/node_modules');
  expect(omissions).toEqual([
    { kind: 'dependencies', names: ['env', 'node_modules', 'test/e2e/node_modules'] },
  ]);
  expect(files.filter((file) => file.endsWith('x.js'))).toEqual([
    'action/node_modules/b/x.js',
    'asked/node_modules/c/x.js',
    'test/fixtures/node_modules/d/x.js',
  ]);
});

test.each([
  ['a worktree', 'git worktree add -q --detach own'],
  ['a worktree in an ignored folder', 'git worktree add -q --detach lib'],
  ['a clone', 'git clone -q . own'],
])("%s of the agent's own is not its work, but what it did there is named and kept", async (_, command) => {
  const folder = command.split(' ').at(-1);
  const { files, omissions, isKept } = await after(`${command}; echo precious > ${folder}/new.txt`);
  expect(files).toEqual(['.gitignore', 'a.txt']);
  expect(omissions).toEqual([{ kind: 'worktree', names: [folder] }]);
  expect(isKept('precious')).toBe(true);
});

test('a worktree whose work was merged back is no news', async () => {
  const { files, omissions } = await after(
    'git worktree add -q -b task own; (cd own; touch new.txt; git add -A; git commit -qm Work); git merge -q task',
  );
  expect({ files, omissions }).toEqual({ files: ['.gitignore', 'a.txt', 'new.txt'], omissions: [] });
});

test('all that the agent committed is kept, and a branch or a stash with work of its own is named', async () => {
  const commit = (text: string) => `echo ${text} > ${text}.txt; git add -A; git commit -qm ${text}`;
  const { files, omissions, isKept } = await after(
    `${commit('undone')}; git reset -q --hard HEAD~; git switch -qc side; ${commit('aside')}; git switch -q --detach HEAD~
     echo stashed > a.txt; git stash -q; git pack-refs --all; git switch -qc mine; ${commit('taken')}`,
  );
  expect(files).toEqual(['.gitignore', 'a.txt', 'taken.txt']);
  expect(omissions).toEqual([{ kind: 'branch', names: ['side', 'stash'] }]);
  expect(['undone', 'aside', 'stashed', 'taken'].filter((text) => !isKept(text))).toEqual([]);
});

test('edits in a submodule are named and kept', async () => {
  const project = `git init -q ../inner; (cd ../inner; echo old > in.txt; git add -A; git commit -qm Inner)
    git -c protocol.file.allow=always submodule add -q ../inner vendor`;
  const { omissions, isKept } = await after('echo precious > vendor/in.txt; touch vendor/new.txt', project);
  expect(omissions).toEqual([{ kind: 'submodule', names: ['vendor/in.txt', 'vendor/new.txt'] }]);
  expect(isKept('precious')).toBe(true);
});

// The disk is an ordinary one. A second name for the index stands in for one that ignores case.
test('a rename that changes only case reaches the index, and is undone for the next story', async () => {
  const { sample, worktree } = await after('true', 'mkdir docs; touch docs/b.txt');
  const records = path.join(sample.folder, 'pool', path.basename(worktree.path));
  const [checkout] = JSON.parse(fs.readFileSync(path.join(records, 'state.json'), 'utf8')).checkouts;
  fs.writeFileSync(path.join(records, path.basename(checkout.index).toUpperCase()), '');
  const { allFiles: tracked } = await listTree(checkout.gitDir, checkout.commit);
  sh(worktree.path, 'mv a.txt A.txt; mv docs Docs');

  await applyCaseRenames(checkout);
  expect(await gitIn(checkout, ['ls-files'])).toBe('A.txt\nDocs/b.txt');
  await undoCaseRenames(checkout, tracked);
  expect(sh(worktree.path, 'ls')).toBe('a.txt\ndocs');
});

test('after a failed set-up, the work is taken without what set-up had made', async () => {
  const sample = await sampleProject('', {
    setup: [{ run: 'touch half-made; echo spoilt > a.txt; exit 1' }],
  });
  const worktree = await sample.worktrees.lease('run/story');
  await expect(worktree.prepare(sample.base, sample.base, sample.scope())).rejects.toThrow('Set-up failed');
  expect(sh(worktree.path, 'touch mended; cat a.txt')).toBe('one');
  expect(sample.filesOf((await worktree.takeWork()).tree)).toEqual(['a.txt', 'mended']);
});

test('the work is taken after a power cut has emptied the index', async () => {
  const { sample, worktree } = await after('touch new.txt');
  sh(sample.folder, 'for index in pool/*/index-*; do : > $index; done');
  expect(sample.filesOf((await worktree.takeWork()).tree)).toEqual(['.gitignore', 'a.txt', 'new.txt']);
});
