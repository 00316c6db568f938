const PRIORITIES = [
  /^(blocker|urgent|highest)$/,
  /^critical( bug)?$/,
  /^high( risk)?$/,
  /^(core|medium|normal)$/,
  /^low( risk)?$/,
  /^(polish|lowest)$/,
];

/** Of lower-case words such as `high` or `p1`. Lower goes first. */
export function priorityOfWords(words: string): number | undefined {
  const level = /^p(\d)\b/.exec(words)?.[1];
  if (level) return Number(level) + 1;
  const rank = PRIORITIES.findIndex((pattern) => pattern.test(words));
  return rank < 0 ? undefined : rank;
}
