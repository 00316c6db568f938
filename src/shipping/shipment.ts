import { Refusal } from '../domain/refusal.ts';
import type { Backlog } from '../domain/story.ts';
import { oneLine } from '../domain/text.ts';
import { landed } from '../git/landed.ts';
import { isAncestor } from '../git/log.ts';
import { keyOf, type StoryKey } from '../git/message.ts';
import { position } from '../git/move.ts';
import { commitAgain, compareWithBase, nameOf, replayLanding, type Landing } from '../git/replay.ts';
import { bringInFiles } from '../git/transfer.ts';
import { readBacklogs } from './backlogs.ts';
import { withDependencies } from './dependencies.ts';
import type { PinnedSite } from './pinned.ts';
import { readTarget, type Target } from './target.ts';

/** What one repository is to get, built in the private clone. */
export interface Shipment {
  site: PinnedSite;
  /** The user's branch. Absent when the stories are published instead. */
  target?: Target;
  /** What the landings were put on, and the result. */
  onto: string;
  commit: string;
  /** Whether the result is the proven tip itself. */
  proven: boolean;
  landings: Landing[];
  /** The backlogs whose ticks are in this repository. */
  backlogs: Backlog[];
}

export interface Order {
  sites: PinnedSite[];
  backlog?: Backlog;
  /** Empty means everything that has landed. */
  stories: string[];
  publish: boolean;
  warn: (text: string) => void;
}

type Place = Pick<Shipment, 'site' | 'target' | 'onto'>;

interface Survey extends Place {
  tip: string;
  proven: string;
  lacking: Landing[];
  /** Whether the tip can be had by a fast-forward. */
  isAhead: boolean;
}

/** Changes nothing of the user's. A repository that has nothing to get has no shipment. */
export async function buildShipments(order: Order): Promise<Shipment[]> {
  const surveys = (await Promise.all(order.sites.map((site) => survey(site, order)))).filter(
    (each) => each !== undefined,
  );
  const [first] = surveys;
  if (!first) throw new Refusal({ cause: 'No story has landed yet.', remedy: 'Start with `tidemill run`.' });
  await refuseUnlanded(order.stories, surveys);

  const stories = surveys.flatMap(({ lacking }) => lacking).flatMap(({ effects }) => effects);
  const { root } = first.site.project;
  const paths = stories.map(({ backlog }) => backlog);
  const backlogs = await readBacklogs(root, paths, order.backlog);
  const wanted = await withDependencies(order.stories, first.site, [...backlogs.values()], stories);
  const shipments: Shipment[] = [];
  for (const { tip, proven, lacking, isAhead, ...place } of surveys) {
    const landings = lacking.filter(
      ({ effects }) => wanted.size === 0 || effects.some(({ id }) => wanted.has(id)),
    );
    if (landings.length === 0) continue;
    const own = place.site.root === root ? [...backlogs.values()] : [];
    const commit = isAhead && landings.length === lacking.length ? tip : await assemble(place, landings, own);
    shipments.push({ ...place, commit, proven: commit === proven, landings, backlogs: own });
  }
  return shipments;
}

/** The stories that these landings leave done. */
export function storiesIn(landings: Landing[]): StoryKey[] {
  const last = new Map(landings.flatMap(({ effects }) => effects).map((effect) => [keyOf(effect), effect]));
  return [...last.values()].filter(({ done }) => done);
}

async function survey(site: PinnedSite, { publish, backlog, warn }: Order): Promise<Survey | undefined> {
  const { store } = site;
  const { proven, branch, base: formerBase = site.baseCommit } = await position(store);
  if (!proven) return undefined;
  // The user may have moved the branch back to drop its last stories.
  const tip = branch && (await isAncestor(store.clone.inUser, branch, proven)) ? branch : proven;
  if (branch && branch !== tip)
    warn(`Leaving out commits on ${site.branch} that Tidemill has not proven. \`tidemill run\` checks them.`);
  const target = publish ? undefined : await readTarget(site);
  const base = target?.head ?? formerBase;
  await bringInFiles(store.clone, [tip, base]);

  // A branch that is only behind a remote base catches up with it. One that is itself the base was cut back on purpose.
  const isBehind = target?.branch !== site.base && (await isAncestor(store.clone.inClone, base, formerBase));
  const { lacking } = await compareWithBase(store, { tip, base, formerBase, backlog });
  const onto = isBehind ? formerBase : base;
  const isAhead =
    (await isAncestor(store.clone.inClone, formerBase, onto)) &&
    (await isAncestor(store.clone.inClone, onto, tip));
  return { site, target, onto, tip, proven, lacking, isAhead };
}

async function refuseUnlanded(ids: string[], surveys: Survey[]): Promise<void> {
  if (ids.length === 0) return;
  const stories = await Promise.all(surveys.map(({ site, tip, onto }) => landed(site.store, tip, onto)));
  const known = new Set(stories.flat().map(({ id }) => id));
  const faults = ids
    .filter((id) => !known.has(id))
    .map((id) => ({
      cause: `${oneLine(id)} has not landed.`,
      remedy: '`tidemill status` shows where each story stands.',
    }));
  if (faults.length > 0) throw new Refusal(...faults);
}

async function assemble(
  { site, onto, target }: Place,
  landings: Landing[],
  backlogs: Backlog[],
): Promise<string> {
  let commit = onto;
  for (const landing of landings) {
    if (landing.parents[0] === commit) {
      commit = landing.id;
      continue;
    }
    const backlog = backlogs.find(({ path }) => path === landing.effects[0]?.backlog);
    const replayed = await replayLanding(site.store, landing, commit, backlog);
    if (replayed.kind === 'conflict') {
      throw new Refusal({
        cause: `${nameOf(landing)} does not apply to ${target?.branch ?? site.base}: it conflicts in ${replayed.files.join(', ')}.`,
        remedy:
          'Name the stories that it builds on too, or use `tidemill run` to redo it on your branch as it is now.',
      });
    }
    commit = await commitAgain(site.store, landing, replayed.tree, commit);
  }
  return commit;
}
