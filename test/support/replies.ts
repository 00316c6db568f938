// Shell for a scripted agent's move, for replies that have lists in them.

export const say = (reply: object) => `say '${JSON.stringify({ outcome: 'ok', summary: 'Done', ...reply })}'`;

/** `decompose` proposes these stories, by id. */
export function propose(stories: Record<string, object>, more: object = {}) {
  const proposed = Object.entries(stories).map(([id, fields]) => ({ id, title: `Build ${id}`, ...fields }));
  return say({ stories: proposed, ...more });
}

export const find = (severity: string, summary: string, place: object = { file: 'src/S1.txt', line: 1 }) =>
  say({ findings: [{ severity, summary, ...place }] });
