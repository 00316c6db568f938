import { readFileSync } from 'node:fs';
import { readSettings } from '../../src/settings/index.ts';
import { jsonSchema } from '../../src/settings/schema.ts';
import { packageFile } from '../../src/system/package-files.ts';
import { folderWith } from './test-checkout.ts';

const page = readFileSync(packageFile('docs/settings.md'), 'utf8');

function keysIn(schema): [string, unknown][] {
  if (typeof schema !== 'object' || schema === null) return [];
  return [...Object.entries(schema.properties ?? {}), ...Object.values(schema).flatMap(keysIn)];
}

test('tidemill.schema.json is current; `npm run schema` writes it', () => {
  expect(JSON.parse(readFileSync(packageFile('tidemill.schema.json'), 'utf8'))).toEqual(jsonSchema());
});

test('every key has a description', () => {
  const schema = jsonSchema();
  const keys = keysIn(schema);
  const describes = ({ description, $ref }) =>
    description ?? schema.definitions[$ref?.split('/').at(-1)]?.description;
  expect(keys.length).toBeGreaterThan(80);
  expect(keys.filter(([, property]) => !describes(property)).map(([key]) => key)).toEqual([]);
});

test('the page on settings names every key', () => {
  const named = new Set([...page.matchAll(/`([$\w.-]+)`/g)].flatMap(([, name]) => name.split('.')));
  expect(keysIn(jsonSchema()).flatMap(([key]) => (named.has(key) ? [] : key))).toEqual([]);
});

test.each([...page.matchAll(/```yaml\n([^]*?)```/g)].map(([, example]) => example))(
  'its example %# is valid',
  async (example) => {
    expect((await readSettings(folderWith({ 'tidemill.yaml': example }))).faults).toEqual([]);
  },
);
