import type { Survey } from './survey.ts';

export interface Commands {
  setup: string[];
  /** Left out when the repository has no tests. */
  test?: string;
  /** The next best thing to tests. */
  compile?: string;
}

export interface Ecosystem {
  name: string;
  /** Of the ecosystems for one language, the first that matches is the one in use. */
  language: string;
  marker: (survey: Survey) => boolean;
  commands: (survey: Survey) => Commands;
}

export function ifHas({ has }: Survey, file: string, flag: string): string {
  return has(file) ? flag : '';
}
