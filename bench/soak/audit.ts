// The counts come from git and from the agent's own notes, and not from anything that Tidemill says.
import { BRANCH, type Project } from '../../test/support/project.ts';

export function auditLandings(project: Project, stories: string[]) {
  const landed = project.landed();
  const files = landed.length > 0 ? project.git('ls-tree', '-r', '--name-only', BRANCH).split('\n') : [];
  return {
    lost: stories.filter((id) => !landed.includes(id) || !files.includes(`src/${id}.txt`)),
    landedTwice: landed.filter((id, index) => landed.indexOf(id) < index),
  };
}

/** Each role is needed once. A further call is a resumption only if the one before it lost its own runner. */
export function auditCalls(project: Project, killedRunners: Set<number>) {
  const [repeated, resumed]: string[][] = [[], []];
  const lastRunner = new Map<string, number>();
  for (const [, call, runner] of (project.note('runners') ?? '').matchAll(/^(.+) \S*job-(\d+)-\S+$/gm)) {
    const earlier = lastRunner.get(call);
    if (earlier !== undefined) (killedRunners.has(earlier) ? resumed : repeated).push(call);
    lastRunner.set(call, Number(runner));
  }
  return { repeated, resumed };
}
