// A story's parts in Markdown, for prompts and for reviews.
import type { Story } from '../domain/story.ts';
import { clip, fenced } from '../domain/text.ts';
import type { RunFiles } from './run-files.ts';

const DOCUMENTS_CHARACTERS = 60_000;

export function describeCriteria(story: Story): string {
  return numberedCriteria(story).join('\n');
}

export function numberedCriteria({ criteria }: Story): string[] {
  return criteria.map(
    ({ text, check }, index) => `${index + 1}. ${text}${check ? ` (\`${check}\` must pass)` : ''}`,
  );
}

export function documentsOf({ rules }: RunFiles, paths: string[]): string {
  const share = Math.floor(DOCUMENTS_CHARACTERS / Math.max(paths.length, 1));
  return paths
    .map((file) => `### ${file}\n\n${fenced(clip(rules.backlog.documents[file] ?? '', share), 'markdown')}`)
    .join('\n\n');
}
