import { JAVASCRIPT } from './javascript.ts';
import { PYTHON } from './python.ts';
import { filesOfFolder, folderWord, type RepositoryFiles } from './repository-files.ts';

export interface Commands {
  setup: string[];
  /** Left out when the repository has no tests. */
  test?: string;
  /** Runs only the test files in `{files}`, whose paths are from the repository's root. */
  forFiles?: string;
  /** The next best thing to tests. */
  compile?: string;
}

export interface Ecosystem {
  name: string;
  /** Of the ecosystems for one language, the first that matches is the one in use. */
  language: string;
  marker: (repo: RepositoryFiles) => boolean;
  commands: (repo: RepositoryFiles) => Commands;
  /** For the package in `folder`, if it is a member of the root's workspace and so depends on the root's tools. */
  member?: (repo: RepositoryFiles, folder: string) => Commands | undefined;
}

/** Go tests whole packages, and takes a path for a folder only if it starts with a dot. */
const GO_FOR_FILES = String.raw`go test $(printf './%s\n' {files} | sed 's|/[^/]*$||')`;
const JVM_TESTS = /(^|\/)src\/test\//;
export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export const ECOSYSTEMS: Ecosystem[] = [
  ...JAVASCRIPT,
  ...PYTHON,
  {
    name: 'Cargo',
    language: 'rust',
    marker: ({ has }) => has('Cargo.toml'),
    // With no tests it still compiles everything.
    commands: ({ has, read }) => ({
      setup: [has('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch'],
      test: `cargo test${/^\[workspace\]/m.test(read('Cargo.toml')) ? ' --workspace' : ''}`,
    }),
  },
  {
    name: 'Go',
    language: 'go',
    marker: ({ has }) => has('go.mod'),
    commands: ({ has }) => ({
      setup: ['go mod download'],
      test: has(/_test\.go$/) ? 'go test ./...' : undefined,
      forFiles: GO_FOR_FILES,
      compile: 'go vet ./...',
    }),
  },
  {
    name: 'Maven',
    language: 'java',
    marker: ({ has }) => has('pom.xml'),
    commands: (repo) => maven(repo, repo),
    member: (repo, folder) =>
      repo.read('pom.xml').includes('<modules>')
        ? maven(repo, filesOfFolder(repo, folder), ` --projects ${folderWord(folder)} --also-make`)
        : undefined,
  },
  {
    name: 'Gradle',
    language: 'java',
    marker: ({ has }) => has(/^(build|settings)\.gradle(\.kts)?$/),
    commands: (repo) => gradle(repo, repo),
    member: (repo, folder) => {
      const files = filesOfFolder(repo, folder);
      return files.has(/^settings\.gradle/)
        ? undefined
        : gradle(repo, files, ` --project-dir ${folderWord(folder)}`);
    },
  },
  {
    name: 'make',
    language: 'any',
    marker: ({ has }) => MAKEFILES.some(has),
    commands: ({ read }) => {
      const makefile = MAKEFILES.map(read).join('\n');
      const target = ['test', 'tests', 'check'].find((name) =>
        new RegExp(`^${name}( [^:=\\n]*)?:(?!=)`, 'm').test(makefile),
      );
      return { setup: [], test: target && `make ${target}`, compile: 'make' };
    },
  },
];

function maven(root: RepositoryFiles, project: RepositoryFiles, options = ''): Commands {
  const program = `${root.has('mvnw') ? './mvnw' : 'mvn'} --batch-mode${options}`;
  return {
    setup: [],
    test: project.has(JVM_TESTS) ? `${program} test` : undefined,
    compile: `${program} compile`,
  };
}

function gradle(root: RepositoryFiles, project: RepositoryFiles, options = ''): Commands {
  const program = `${root.has('gradlew') ? './gradlew' : 'gradle'} --no-daemon${options}`;
  return {
    setup: [],
    test: project.has(JVM_TESTS) ? `${program} test` : undefined,
    compile: `${program} assemble`,
  };
}
