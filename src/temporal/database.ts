// The dev server's SQLite database, when the server cannot use it.
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { Refusal } from '../domain/refusal.ts';
import { unlessMissing } from '../system/files.ts';

const CORRUPT = /database disk image is malformed|file is not a database/;
const OTHER_SCHEMA = /no such (table|column): \S+|has no column named \S+/;
const WHAT_IS_KEPT = 'The next run keeps what has landed, and goes on from the saved work of the rest.';

/** `errors` is what the server has said. */
export function isDamaged(database: string, errors: string): boolean {
  // temporal-dev.sh marks a database that has worked. One without the mark was left empty, or half made.
  return CORRUPT.test(errors) || (OTHER_SCHEMA.test(errors) && !existsSync(`${database}.prepared`));
}

/** No server may have it open. Gives the words in which to tell the person. */
export async function setAside(database: string): Promise<string> {
  const kept = `${database}.damaged-${new Date().toISOString().replaceAll(':', '')}`;
  // The database goes last: a new one must not be given the old one's write-ahead log.
  for (const suffix of ['-wal', '-shm', '']) await unlessMissing(rename(database + suffix, kept + suffix));
  return `Temporal's database, ${database}, is damaged, and has been moved to ${kept}. A run that was live in it is over. ${WHAT_IS_KEPT}`;
}

/** The dev server never migrates a database. This one is sound, so whether to give it up is for the person to say. */
export function refuseOtherSchema(database: string, errors: string): void {
  const [error] = OTHER_SCHEMA.exec(errors) ?? [];
  if (error === undefined) return;
  throw new Refusal({
    file: database,
    cause: `This Temporal CLI cannot use this database, which another version of it made (${error}).`,
    remedy: `Run \`tidemill down\`. Then put that version first on PATH. Or move away this file and its -wal and -shm files, which ends any live run. ${WHAT_IS_KEPT}`,
  });
}
