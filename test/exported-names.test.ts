import { readdirSync, readFileSync } from 'node:fs';
import { packageFile } from '../src/system/package-files.ts';

const EXPORT = /^export (?:async )?(?:function\*?|const|class|interface|type) (\w+)/gm;
// Each backlog format is a `Reader`, and the workflows' index hands on `run`.
const SHARED = ['read', 'mark', 'run'];

test('an exported name is declared in one file, so that it has one meaning', () => {
  const files = readdirSync(packageFile('src'), { recursive: true, encoding: 'utf8' }).filter((file) =>
    /\.tsx?$/.test(file),
  );
  const names = files.flatMap((file) => [
    ...new Set([...readFileSync(packageFile('src', file), 'utf8').matchAll(EXPORT)].map(([, name]) => name)),
  ]);
  expect(names.length).toBeGreaterThan(500);
  expect(names.filter((name, index) => names.indexOf(name) < index && !SHARED.includes(name))).toEqual([]);
});
