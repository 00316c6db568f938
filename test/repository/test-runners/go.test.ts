import { need } from '../../support/needs.ts';
import { NONE, projectWith } from './project.ts';

const MODULE = { 'go.mod': 'module example.com/m\n\ngo 1.19\n' };
const SUITE = `package calc
import ("fmt"; "testing")
func TestAdd(t *testing.T) {
  t.Log("hidden")
  t.Run("één", func(t *testing.T) { t.Parallel(); t.Log("hidden") })
  t.Run("waits", func(t *testing.T) { t.Skip("hidden") })
}
func TestBreaks(t *testing.T) {
  fmt.Println("printed")
  t.Log("first")
  t.Run("fine", func(t *testing.T) { fmt.Print("no line break") })
  t.Run("sub", func(t *testing.T) { t.Error("two\\nlines") })
}
`;
const ONE = 'package m\nimport "testing"\nfunc TestOne(t *testing.T) {}\n';
const RESULTS = [
  'failed <calc> TestBreaks',
  'failed <calc> TestBreaks > sub',
  'passed <calc> TestAdd',
  'passed <calc> TestAdd > één',
  'passed <calc> TestBreaks > fine',
  'skipped <calc> TestAdd > waits',
];

beforeAll(() => void need('go'));

test.each(['go test ./...', 'cd calc && GOFLAGS=-mod=mod go test -v -cover'])(
  '`%s` gives each test, and prints what it would anyway',
  async (run) => {
    const project = await projectWith({ ...MODULE, 'calc/a_test.go': SUITE });
    expect((await project.checkUndisturbed(run)).list).toEqual(RESULTS);
  },
);

test("the user's -json stays, and Go's cache hides nothing", async () => {
  const project = await projectWith({ ...MODULE, 'a_test.go': ONE });
  const { list, output } = await project.check('go test ./... && go test ./... && go test -json ./...');
  expect(list).toEqual(Array(3).fill('passed <.> TestOne'));
  expect(output).toContain('"Action":"pass","Package":"example.com/m","Test":"TestOne"');
});

test('a run of no tests differs from no run', async () => {
  const project = await projectWith({
    ...MODULE,
    'a_test.go': ONE,
    'early/a_test.go': ONE,
    'early/a.go': 'package m\nimport "os"\nfunc init() { os.Exit(0) }\n',
    'cmd/main.go': 'package main\nimport ("fmt"; "os")\nfunc main() { fmt.Printf("%d", os.Args[1]) }\n',
  });
  for (const run of ['go test -run Nope .', 'go test ./early', 'go test -vet=off ./cmd'])
    expect(await project.check(run)).toMatchObject({ verdict: 'green', tests: NONE });
  const { verdict, list } = await project.checkUndisturbed('go run ./cmd test && go vet ./cmd');
  expect([verdict, list]).toEqual(['red', undefined]);
});
