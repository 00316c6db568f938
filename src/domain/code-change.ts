export interface ChangedFile {
  path: string;
  /** A rename is a deletion and an addition. */
  status: 'added' | 'modified' | 'deleted';
  /** The git mode afterwards, such as 100644 or 120000. */
  mode: string;
  bytes: number;
  /** Empty for binary and very large files. */
  added: { line: number; text: string }[];
  removed: string[];
}

/** The difference between two commits, as gates see it. */
export interface Change {
  files: ChangedFile[];
  before(path: string): Promise<Buffer | undefined>;
  after(path: string): Promise<Buffer | undefined>;
}

/** One commit of work on top of the commit that it started from. */
export interface Work {
  base: string;
  commit: string;
}
