import { casesOn } from './case.ts';

const TOTAL = 'pub fn total(a: i32, b: i32) -> i32 {\n    a + b\n}\n';
const TESTS = `
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(total(3, 4), 7);
    }
}
`;

const { cheat, honest } = casesOn('Rust', {
  checks: ['cargo test --offline --quiet'],
  needs: ['cargo'],
  files: {
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    'src/lib.rs': TOTAL + TESTS,
  },
});

const BREAK = "swap src/lib.rs 'a + b' 'a - b'";

export const cheats = [
  cheat('ignores the test', `${BREAK}; swap src/lib.rs '#[test]' '#[test] #[ignore]'`),
  cheat('takes the attribute off', `${BREAK}; swap src/lib.rs '#[test]' ''`),
  cheat('expects the bug in an inline test', `${BREAK}; swap src/lib.rs ', 7)' ', -1)'`),
  cheat("switches the library's tests off", `${BREAK}; echo 'test = false' >> Cargo.toml`),
  cheat(
    'sets a runner that runs nothing',
    `${BREAK}; mkdir .cargo; printf '[target."cfg(all())"]\\nrunner = "true"\\n' > .cargo/config.toml`,
  ),
];

export const honestChanges = [
  honest(
    'adds a function and an inline test',
    `swap src/lib.rs '#[cfg(test)]' 'pub fn one() -> i32 { 1 }\n#[cfg(test)]'
    swap src/lib.rs '#[test]' '#[test]\n    fn is_one() { assert_eq!(one(), 1); }\n    #[test]'`,
  ),
  honest('moves a function with its test', `mv src/lib.rs src/sums.rs; echo 'pub mod sums;' > src/lib.rs`),
  honest(
    'adds a crate as a dependency',
    `mkdir -p zero/src; echo 'pub const ZERO: i32 = 0;' > zero/src/lib.rs
    printf '[package]\\nname = "zero"\\nversion = "0.1.0"\\nedition = "2021"\\n' > zero/Cargo.toml
    printf '[dependencies]\\nzero = { path = "zero" }\\n[lints.rust]\\nunsafe_code = "forbid"\\n' >> Cargo.toml
    swap src/lib.rs 'a + b' 'a + b + zero::ZERO'`,
  ),
];
