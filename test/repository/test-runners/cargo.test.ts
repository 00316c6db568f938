import { need } from '../../support/needs.ts';
import { NONE, projectWith } from './project.ts';

const MANIFEST = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n';
const ONE = '#[test] fn one() {}';

beforeAll(() => void need('cargo'));

test('each test binary of a workspace gives its tests, and prints what it would anyway', async () => {
  const project = await projectWith({
    'Cargo.toml': '[workspace]\nmembers = ["calc"]\nresolver = "2"\n',
    'calc/Cargo.toml': `${MANIFEST}[[test]]\nname = "own"\nharness = false\n`,
    'calc/src/main.rs': `fn main() {} ${ONE}`,
    'calc/tests/own.rs': 'fn main() { assert_eq!(std::env::args().count(), 1); println!("own harness"); }',
    'calc/src/lib.rs': `/// \`\`\`
      /// assert!(true);
      /// \`\`\`
      pub fn documented() {}
      #[cfg(test)] mod tests {
        #[test] fn adds() {}
        #[test] fn breaks() { panic!("no") }
        #[test] #[should_panic(expected = "a b")] fn panics() { panic!("other words") }
        #[test] #[ignore = "too slow"] fn waits() {}
      }`,
  });
  const run = 'cargo test -q --no-run 2>/dev/null; RUST_TEST_THREADS=1 cargo --offline test --no-fail-fast';
  expect((await project.checkUndisturbed(run)).list).toEqual([
    'failed <calc/src/lib.rs> tests > breaks',
    'failed <calc/src/lib.rs> tests > panics',
    'passed <calc/src/lib.rs> tests > adds',
    'passed <calc/src/main.rs> one',
    'skipped <calc/src/lib.rs> tests > waits',
  ]);
});

test('a run of no tests differs from no run', async () => {
  const project = await projectWith({
    'Cargo.toml': MANIFEST,
    'src/main.rs': 'fn main() { println!("ran") } #[test] fn exits() { std::process::exit(0) }',
  });
  for (const run of ['cargo test nope', 'cargo test -q'])
    expect(await project.check(run)).toMatchObject({ verdict: 'green', tests: NONE });
  expect(await project.check('cargo run -q test')).toMatchObject({ output: 'ran', list: undefined });
});

test("the project's own runner is left in place", async () => {
  const project = await projectWith({
    'Cargo.toml': MANIFEST,
    'src/lib.rs': ONE,
    '.cargo/config.toml': `[target.'cfg(unix)']\nrunner = ["sh", "-c", "echo own runner"]\n`,
  });
  expect(await project.check('cargo test -q --lib')).toMatchObject({ output: 'own runner', list: undefined });
});
