import { JAVASCRIPT } from './javascript.ts';
import { PYTHON } from './python.ts';
import type { RepositoryFiles } from './repository-files.ts';

export interface Commands {
  setup: string[];
  /** Left out when the repository has no tests. */
  test?: string;
  /** The next best thing to tests. */
  compile?: string;
}

export interface Ecosystem {
  name: string;
  /** Of the ecosystems for one language, the first that matches is the one in use. */
  language: string;
  marker: (repo: RepositoryFiles) => boolean;
  commands: (repo: RepositoryFiles) => Commands;
}

const JVM_TESTS = /(^|\/)src\/test\//;
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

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
      compile: 'go vet ./...',
    }),
  },
  {
    name: 'Maven',
    language: 'java',
    marker: ({ has }) => has('pom.xml'),
    commands: ({ has }) => {
      const maven = `${has('mvnw') ? './mvnw' : 'mvn'} --batch-mode`;
      return { setup: [], test: has(JVM_TESTS) ? `${maven} test` : undefined, compile: `${maven} compile` };
    },
  },
  {
    name: 'Gradle',
    language: 'java',
    marker: ({ has }) => has(/^(build|settings)\.gradle(\.kts)?$/),
    commands: ({ has }) => {
      const gradle = `${has('gradlew') ? './gradlew' : 'gradle'} --no-daemon`;
      return {
        setup: [],
        test: has(JVM_TESTS) ? `${gradle} test` : undefined,
        compile: `${gradle} assemble`,
      };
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
