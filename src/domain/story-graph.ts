// Everything here is iterative and close to linear: a backlog can be one chain of 5,000 stories.
import { type Fault, Refusal } from './refusal.ts';
import type { Selection } from './rules.ts';
import type { Story } from './story.ts';
import { clip } from './text.ts';

export interface GraphNode {
  id: string;
  dependsOn: string[];
  lines?: Story['lines'];
}

export interface Wave {
  name: string;
  stories: string[];
}

/** Repeated ids, unknown dependencies and cycles. `known` are further ids that may be depended on. */
export function graphFaults(stories: GraphNode[], known = new Set<string>()): Fault[] {
  const faults: Fault[] = [];
  const report = ({ lines }: GraphNode, cause: string, remedy: string): void => {
    faults.push({ cause, remedy, ...(lines?.[0] ? { line: lines[0] } : {}) });
  };
  const ids = new Set<string>();
  for (const story of stories) {
    if (ids.has(story.id)) report(story, `The id ${story.id} is repeated.`, 'Give each story its own id.');
    ids.add(story.id);
  }
  for (const story of stories)
    for (const id of story.dependsOn.filter((id) => !ids.has(id) && !known.has(id)))
      report(story, `${story.id} depends on ${id}, which is not a story.`, 'Correct the id, or remove it.');
  for (const cycle of cycles(stories))
    report(cycle[0], `Circular dependency: ${describeCycle(cycle)}.`, 'Remove one of these dependencies.');
  return faults;
}

/** The groups of stories that wait for each other. */
export function cycles<T extends GraphNode>(stories: T[]): [T, ...T[]][] {
  return components(stories).filter(([first, second]) => second ?? first.dependsOn.includes(first.id));
}

/** One way round a group from `cycles`, as `A → B → A`. */
export function describeCycle(cycle: [GraphNode, ...GraphNode[]]): string {
  const members = byId(cycle);
  const path = new Set<string>();
  let id = cycle[0].id;
  while (!path.has(id)) {
    path.add(id);
    id = members.get(id)?.dependsOn.find((next) => members.has(next)) ?? id;
  }
  const walked = [...path];
  return clip([...walked.slice(walked.indexOf(id)), id].join(' → '), 400);
}

/** The order given, except that each story comes after what it depends on. */
export function inDependencyOrder<T extends GraphNode>(stories: T[]): T[] {
  return components(stories).flat();
}

/** For each story, the length of the longest chain of stories that wait for it, itself included. */
export function chainLengths(stories: GraphNode[]): Map<string, number> {
  const lengths = new Map(stories.map(({ id }) => [id, 1]));
  for (const { id, dependsOn } of inDependencyOrder(stories).reverse()) {
    const through = (lengths.get(id) ?? 0) + 1;
    for (const dependency of dependsOn)
      if ((lengths.get(dependency) ?? Infinity) < through) lengths.set(dependency, through);
  }
  return lengths;
}

/** The starts and all that `next` leads to from them, nearest first, each with the start that it was reached from. */
export function reachable(starts: Iterable<string>, next: (id: string) => string[]): Map<string, string> {
  const reached = new Map([...starts].map((id) => [id, id]));
  // A Map's iterator also visits what is added on the way.
  for (const [id, start] of reached)
    for (const other of next(id)) if (!reached.has(other)) reached.set(other, start);
  return reached;
}

/** Gives the stories among these that depend on one directly. */
export function directDependants(stories: GraphNode[]): (id: string) => string[] {
  const dependants = new Map<string, string[]>();
  for (const { id, dependsOn } of stories)
    for (const dependency of dependsOn)
      if (!dependants.get(dependency)?.push(id)) dependants.set(dependency, [id]);
  return (id) => dependants.get(id) ?? [];
}

/** The stories among these that depend on one, directly or through others. */
export function allDependants(stories: GraphNode[], id: string): string[] {
  return [...reachable([id], directDependants(stories)).keys()].slice(1);
}

/** The open stories' waves, in dependency order: one for each epic, and numbered ones for the rest. */
export function formWaves(stories: Story[], waveSize: number): Wave[] {
  const open = stories.filter(isOpen);
  const groups = new Map<string, Story[]>();
  for (const { epic } of open) if (epic) groups.set(epic, []);
  let number = 0;
  let numbered: Story[] | undefined;
  for (const story of byPriority(open)) {
    if (!story.epic && (!numbered || numbered.length >= waveSize)) {
      do number++;
      while (groups.has(String(number)));
      groups.set(String(number), (numbered = []));
    }
    (story.epic ? groups.get(story.epic) : numbered)?.push(story);
  }
  const groupOf = new Map([...groups].flatMap(([name, members]) => members.map(({ id }) => [id, name])));
  const nodes = [...groups].map(([id, members]) => ({
    id,
    members,
    dependsOn: members.flatMap(({ dependsOn }) => dependsOn.flatMap((story) => groupOf.get(story) ?? [])),
  }));
  return components(nodes).map((cycle) => ({
    name: cycle.map(({ id }) => id).join('+'),
    stories: inDependencyOrder(cycle.flatMap(({ members }) => members)).map(({ id }) => id),
  }));
}

/**
 * The ids that a run takes: what the selection names, with the open stories that those depend on.
 * None of `maxStories` goes to a skipped one.
 */
export function selectedIds(
  stories: Story[],
  waves: Wave[],
  selection: Selection,
  skipped = new Set<string>(),
): Set<string> {
  const all = byId(stories);
  const faults = [
    ...selection.stories.flatMap((id) => namingFault(id, all.get(id)) ?? []),
    ...selection.waves
      .filter((name) => !waves.some((wave) => isCalled(wave, name)))
      .map((name) => ({
        cause: `There is no wave ${name} with open stories.`,
        remedy: '`tidemill backlog` lists the waves.',
      })),
  ];
  if (faults.length > 0) throw new Refusal(...faults);

  const named = new Set([
    ...selection.stories.filter((id) => all.get(id)?.status.state !== 'done'),
    ...waves.flatMap((wave) => (selection.waves.some((name) => isCalled(wave, name)) ? wave.stories : [])),
  ]);
  if (selection.stories.length + selection.waves.length === 0)
    for (const { id } of stories.filter(isOpen)) named.add(id);
  const needs = (id: string): string[] =>
    (all.get(id)?.dependsOn ?? []).filter((other) => all.get(other)?.status.state === 'open');
  const selected = new Set(reachable(named, needs).keys());
  if (selection.maxStories === undefined) return selected;

  const taken = new Set<string>();
  const isMet = (id: string): boolean => taken.has(id) || (all.get(id)?.status.state ?? 'done') === 'done';
  for (const { id, dependsOn } of byPriority(
    stories.filter(({ id }) => selected.has(id) && !skipped.has(id)),
  ))
    if (taken.size < selection.maxStories && dependsOn.every(isMet)) taken.add(id);
  return taken;
}

/** For ids that a person has named. */
export function refuseUnrunnable(stories: Story[], ids: string[]): void {
  const all = byId(stories);
  const faults = ids.flatMap((id) => namingFault(id, all.get(id)) ?? []);
  if (faults.length > 0) throw new Refusal(...faults);
}

function namingFault(id: string, story: Story | undefined): Fault | undefined {
  if (!story) return { cause: `There is no story ${id}.`, remedy: '`tidemill backlog` lists the ids.' };
  if (story.status.state !== 'excluded' || story.status.runsIfNamed) return undefined;
  return { cause: `${id} cannot run: ${story.status.reason}.`, remedy: 'Change that in the backlog first.' };
}

/** Epics that need each other are one wave, which answers to each of their names. */
function isCalled(wave: Wave, name: string): boolean {
  return `+${wave.name}+`.includes(`+${name}+`);
}

function isOpen({ status }: Story): boolean {
  return status.state === 'open';
}

function byPriority(stories: Story[]): Story[] {
  return inDependencyOrder(stories.toSorted((a, b) => a.priority - b.priority));
}

function byId<T extends GraphNode>(nodes: T[]): Map<string, T> {
  return new Map(nodes.map((node) => [node.id, node]));
}

/** Tarjan's strongly connected components, dependencies first. Unknown dependencies are passed over. */
function components<T extends GraphNode>(nodes: T[]): [T, ...T[]][] {
  interface Visit {
    node: T;
    /** Its place on the stack, and the lowest place that it reaches. */
    place: number;
    lowest: number;
    nextEdge: number;
  }
  const all = byId(nodes);
  const places = new Map<T, number>();
  const stack: T[] = [];
  const found: [T, ...T[]][] = [];
  const enter = (node: T): Visit => {
    const place = stack.push(node) - 1;
    places.set(node, place);
    return { node, place, lowest: place, nextEdge: 0 };
  };
  for (const root of nodes) {
    const path = places.has(root) ? [] : [enter(root)];
    for (let visit = path.at(-1); visit; visit = path.at(-1)) {
      const edge = visit.node.dependsOn[visit.nextEdge++];
      if (edge !== undefined) {
        const next = all.get(edge);
        if (next && !places.has(next)) path.push(enter(next));
        else if (next) visit.lowest = Math.min(visit.lowest, places.get(next) ?? Infinity);
        continue;
      }
      path.pop();
      const parent = path.at(-1);
      if (parent) parent.lowest = Math.min(parent.lowest, visit.lowest);
      if (visit.lowest < visit.place) continue;
      const members = stack.splice(visit.place);
      for (const member of members) places.set(member, Infinity);
      found.push([visit.node, ...members.slice(1)]);
    }
  }
  return found;
}
