// The names that a sample is stored under: files, refs, trailers, JSON keys, and the tags that tell variants apart.
import type { Sample } from './sample.ts';

/** Keys whose value says which variant an object is. */
const VARIANT_KEYS = ['type', 'kind', 'of'];
/** Keys whose value is one of a few words that code compares with. */
const WORD_KEYS = [
  'state',
  'phase',
  'verdict',
  'outcome',
  'ending',
  'role',
  'verb',
  'purpose',
  'occasion',
  'step',
  'event',
];

/** A job's folder has these wherever it lies. One that ends at once has no `job-command.json`. */
const JOB_FILE = /\/(job-\w+\.json|std(?:out|err)\.log)$/;
/** Git's own files, and the project's. */
const NOT_OURS = /\/(clone\.git|worktrees\/[^/]+)\/./;

export function namesIn({ files, liveFiles, refs, records, payloads, outputs }: Sample): Set<string> {
  const names = [
    ...[...Object.entries(files), ...Object.entries(liveFiles)]
      .filter(([file]) => file.startsWith('home/') && !NOT_OURS.test(file))
      .flatMap(([file, content]) =>
        namesInText(placeOf(file), content && 'text' in content ? content.text : ''),
      ),
    ...Object.entries(refs).flatMap(([ref, trailers]) => [
      ref,
      ...[...trailers.matchAll(/^[\w-]+(?=:)/gm)].map(([key]) => `${ref} trailer ${key}`),
    ]),
    ...Object.entries(records).flatMap(([file, text]) => namesInText(`record ${file}`, text)),
    ...Object.entries(payloads).flatMap(([place, values]) => [
      place,
      ...values.flatMap((one) => namesInJson(`${place} `, one)),
    ]),
    ...Object.entries(outputs)
      .filter(([command]) => command.endsWith('--json'))
      .flatMap(([command, text]) => namesInText(`tidemill ${command.replace(/--run \S+ /, '')}`, text)),
  ];
  return new Set(names.map(withoutIds));
}

function placeOf(file: string) {
  const [, jobFile] = JOB_FILE.exec(file) ?? [];
  return jobFile ? `job ${jobFile}` : file.replace(/\/runs\/[^/]+/, '/runs/#');
}

/** Hashes, UUIDs and numbers differ from run to run. */
function withoutIds(name: string) {
  return name
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, '#')
    .replace(/(?<![a-z0-9])[0-9a-f]{6,}(?![a-z0-9])|\d+/g, '#');
}

function namesInText(place: string, text: string) {
  try {
    return [place, ...namesInJson(`${place} `, JSON.parse(text))];
  } catch {
    return [place];
  }
}

function namesInJson(place: string, value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => namesInJson(`${place}[]`, item));
  if (value === null || typeof value !== 'object') return [];
  const variant = VARIANT_KEYS.map((key) => value[key]).filter((tag) => typeof tag === 'string');
  const here = variant.length > 0 ? `${place}(${variant.join(' ')})` : place;
  return Object.entries(value).flatMap(([key, inner]) => {
    const isWord = WORD_KEYS.includes(key) && typeof inner === 'string' && /^[a-z-]+$/.test(inner);
    return [`${here}.${key}${isWord ? `=${inner}` : ''}`, ...namesInJson(`${here}.${key}`, inner)];
  });
}
