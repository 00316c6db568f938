/** Something that takes up room, and why it can go or must stay. */
export interface Leftover {
  what: string;
  bytes: number;
  reason: string;
  /** Absent if it stays. */
  remove?: () => Promise<void>;
}
