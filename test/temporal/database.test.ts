import fs from 'node:fs';
import { isDamaged, refuseOtherSchema } from '../../src/temporal/database.ts';
import { scratchFolder } from '../jobs/support.ts';

test('a missing table is damage only in a database that never worked, and otherwise the person decides', () => {
  const folder = scratchFolder();
  const database = `${folder}/temporal.db`;
  const error = 'GetWorkflowExecution: failed. Error: SQL logic error: no such table: chasm_node_maps (1)';
  expect(isDamaged(database, error)).toBe(true);
  fs.writeFileSync(`${database}.prepared`, '');
  expect(isDamaged(database, error)).toBe(false);
  expect(() => refuseOtherSchema(database, error)).toThrow(/temporal\.db[^]*another version[^]*move away/);
  fs.rmSync(folder, { recursive: true });
});
