// Bundling copies other people's code into dist/, and their licences ask that the notices go with it.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;

/** The notices of every package that one of these files belongs to. */
export function licenceNotices(files) {
  const folders = files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []);
  const notices = new Set([...new Set(folders)].map(noticeOf));
  return (
    ["Tidemill's programs contain these packages.", ...[...notices].sort()].join(`\n\n${'='.repeat(80)}\n`) +
    '\n'
  );
}

function noticeOf(folder) {
  const read = (name) => readFileSync(path.join(folder, name), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .map(read);
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const credit = `It ships no licence file. Its author: ${author?.name ?? author ?? 'not stated'}.`;
  return [`${name} ${version} (${license ?? 'see below'})`, ...(texts.length > 0 ? texts : [credit])].join(
    '\n\n',
  );
}
