import type { Fault } from '../domain/refusal.ts';
import type { Backlog, Story } from '../domain/story.ts';
import type { TextEdit } from '../domain/text.ts';
import { type Limit, refuseOver } from './limits.ts';
import type { Node } from './syntax/json-yaml-nodes.ts';

/** What a format must provide. Its line in formats/index.ts says how it is found and recognised. */
export interface Reader {
  read(source: Source, notes: Notes): BacklogEntry[] | Promise<BacklogEntry[]>;
  /** Replaces the usual way to find a story for a tick, which is by its id among all that `read` gives. */
  locate?(source: Source): (story: Story) => BacklogEntry | undefined;
  /** Set if titles and criteria come from other files than the backlog, where a tick does not look. */
  hasTextElsewhere?: boolean;
  /** For a format whose statuses are in other files than the backlog. */
  mark?(request: MarkRequest): Promise<Map<string, Buffer>>;
  /** For a format that only its own tool may write. Resolves to notices for the user. */
  close?(file: string, ids: string[]): Promise<string[]>;
}

/** A backlog file, and a view of the project around it. Paths are relative to that project. */
export interface Source {
  /** As in `Backlog.path`. */
  name: string;
  /** Empty for a folder of task files. */
  text: string;
  isFolder: boolean;
  /** The file's folder, then each folder above it. */
  folders: [string, ...string[]];
  /** The path of a file in the backlog's folder. */
  beside: (name: string) => string;
  /** Undefined for a file that is missing or lies outside the project. */
  read(file: string): Promise<string | undefined>;
  /** The files in a folder and, to `depth` levels, below it. */
  list(folder: string, depth?: number): Promise<string[]>;
}

export interface BacklogEntry {
  story: Story;
  /** The story's object, in the JSON formats to which a story can be added. */
  node?: Node;
  /**
   * Under `order: file` a story waits for all that precedes it, unless it has `stated` its dependencies,
   * or is `parallel` to its neighbours that are so too.
   */
  ordering?: 'stated' | 'parallel' | undefined;
  /** Lower comes earlier in the file's order, whatever its position. */
  rank?: number;
  /**
   * The edits of the backlog's text that make an unfinished story done, or a done one open again.
   * `ticked` are the ids of the stories that have been ticked since the text was read.
   */
  mark?(done: boolean, ticked: ReadonlySet<string>): TextEdit[];
}

export interface MarkRequest {
  backlog: Pick<Backlog, 'path' | 'format' | 'statusFiles'>;
  story: Story;
  done: boolean;
  read: (path: string) => Promise<Buffer | undefined>;
}

/** What a reader finds besides stories. */
export class Notes {
  readonly warnings: Backlog['warnings'] = [];
  readonly faults: Fault[] = [];
  readonly documents: Backlog['documents'] = {};
  preamble: Backlog['preamble'];
  /** Status files other than the backlog, relative to its folder. */
  readonly statusFiles: string[] = [];

  private readonly totals = new Map<Limit, number>();

  /** Refuses as soon as a limit is passed, so that the rest of a huge file is not worked through. */
  count(limit: Limit, amount = 1): void {
    const total = (this.totals.get(limit) ?? 0) + amount;
    this.totals.set(limit, total);
    refuseOver(limit, total);
  }

  warn(line: number, message: string): void {
    this.warnings.push({ line, message });
  }

  /** Names the file in the warnings that reading it gives, since their lines are not the backlog's own. */
  async about<T>(file: string, read: () => Promise<T>): Promise<T> {
    const earlier = this.warnings.length;
    const result = await read();
    for (const warning of this.warnings.slice(earlier)) warning.message = `In ${file}: ${warning.message}`;
    return result;
  }

  /** Keeps those of the files that exist as documents, and gives their keys for `Story.context`. */
  async attach(source: Source, files: string[]): Promise<string[]> {
    for (const file of files) {
      const text = this.documents[file] ?? (await source.read(file));
      if (text !== undefined) this.documents[file] = text;
    }
    return files.filter((file) => file in this.documents);
  }
}
