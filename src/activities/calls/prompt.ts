import path from 'node:path';
import Mustache from 'mustache';
import type { CallOrder } from '../../domain/call.ts';
import type { Delivery } from '../../domain/protocol.ts';
import type { Story } from '../../domain/story.ts';
import { bullets, clip, fenced, withPathsFrom } from '../../domain/text.ts';
import { newestWithin, notes } from '../../records/notes.ts';
import type { Site } from '../../site/site.ts';
import { describeCriteria, documentsOf } from '../describe.ts';
import type { RunFiles } from '../workspace.ts';
import { isRole } from './shape.ts';

interface Scene {
  base: string;
  commit: string;
  /** Whether the agent goes on with a session that has seen the background already. */
  resumed: boolean;
  additions: string[];
}

const DIFF_BYTES = 100_000;
const DELIVERY_CHARACTERS = 2000;

/** Fills in the role's template from prompts/. The files whose names start with `_` are its partials. */
export async function promptFor(run: RunFiles, site: Site, order: CallOrder, scene: Scene): Promise<string> {
  const { role, writes, subject, exhibits, breakdown } = order;
  const { base, commit } = scene;
  const { task } = run.rules;
  const prompts = run.rules.prompts[site.name] ?? {};
  const story = subject.kind === 'story' ? (await run.story(subject.id)).story : undefined;
  const showsDiff = story !== undefined && !writes && base !== commit;
  const [plan, failure, diagnosis, proof, material, objections, diff, learned, dependencies] =
    await Promise.all([
      run.read([order.plan?.text]),
      run.read(exhibits.failure),
      run.read(exhibits.diagnosis),
      run.read(exhibits.proof),
      run.read(exhibits.material),
      run.read(exhibits.objections),
      showsDiff ? site.repository.commits.patch(base, commit, { maxBytes: DIFF_BYTES }) : '',
      notes.read(site.repository.records),
      Promise.all(
        (subject.kind === 'story' ? subject.dependencies : []).map((delivery) =>
          describeDelivery(run, site, delivery),
        ),
      ),
    ]);
  const view = {
    ...scene,
    ...{ role, plan, failure, diagnosis, proof, material, objections },
    attempt: order.attempt,
    reminder: order.reminder,
    story: story && storyView(story),
    hasWork: base !== commit,
    diff: diff && fenced(diff, 'diff'),
    documents: story && documentsOf(run, story.context),
    dependencies: dependencies.join('\n\n'),
    checks: bullets(site.settings.checks.map((check) => `\`${check.run}\``)),
    notes: bullets(newestWithin(learned, site.settings.limits.notesBytes).map(({ text }) => text)),
    said: order.said.join('\n\n'),
    additions: scene.additions.join('\n\n'),
    heldBack: await run.read(exhibits.heldBack),
    goal: task.kind === 'goal' ? task.goal : undefined,
    task: { [breakdown ?? 'none']: true },
  };
  const template = prompts[isRole(role) ? role : writes ? 'stage-write' : 'stage-judge'] ?? '';
  const partials = { ...prompts, stage: prompts[`stage:${role}`] ?? '' };
  const text = Mustache.render(template, view, partials, { escape: String });
  // A path of the user's checkout would lead the agent out of its worktree.
  return withPathsFrom(site.root, text);
}

function storyView(story: Story): Record<string, string> {
  const { id, title, body, paths, allow, reproduce } = story;
  const listed = (items: string[]): string => items.map((item) => `\`${item}\``).join(', ');
  return {
    id,
    title,
    body,
    criteria: describeCriteria(story),
    paths: listed(paths),
    allow: listed(allow),
    reproduce: listed(reproduce),
  };
}

async function describeDelivery(run: RunFiles, here: Site, { id, commit }: Delivery): Promise<string> {
  // A guest machine knows neither the run's other repositories nor the stories that it has made.
  const name = (await run.findStory(id))?.repository ?? here.name;
  if (!(name in run.rules.repositories)) return `### ${id}, in another repository`;
  const site = await run.site(name);
  const shown = await site.repository.commits.summarise(commit);
  const place = site.name === here.name ? '' : `, in another repository (${path.basename(site.root)})`;
  return `### ${id}${place}\n\n${fenced(clip(shown, DELIVERY_CHARACTERS))}`;
}
