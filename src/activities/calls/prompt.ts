import path from 'node:path';
import type { CallRequest } from '../../domain/agent-call.ts';
import { isRole } from '../../domain/agent-reply.ts';
import type { Check } from '../../domain/settings.ts';
import type { FiledStory, Story } from '../../domain/story.ts';
import { bullets, clip, fenced, withPathsFrom } from '../../domain/text.ts';
import type { StoryCommit } from '../../domain/workflow-messages.ts';
import { storyMessage } from '../../repository/git/commit-message.ts';
import { recentSubjects } from '../../repository/git/recent-subjects.ts';
import { newestWithin, notes } from '../../repository/records/notes.ts';
import { describeRemarks, remarksBearingOn } from '../remarks.ts';
import type { RepositoryStep } from '../step.ts';
import { describeAwaited } from '../story/plans.ts';
import { documentsOf, numberedCriteria } from '../story-markdown.ts';
import { promptEvent, promptList, type RenderedPrompt, renderPrompt } from './prompt-sections.ts';

interface PromptInput {
  base: string;
  commit: string;
  /** What the session that the call goes on with has been told. */
  heard?: string[];
  additions: string[];
}

const DIFF_BYTES = 100_000;
const DELIVERY_CHARACTERS = 2000;

/** Fills in the role's template from prompts/. The files whose names start with `_` are its partials. */
export async function promptFor(
  step: RepositoryStep,
  request: CallRequest,
  input: PromptInput,
): Promise<RenderedPrompt> {
  const { run, repo } = step;
  const { role, writes, subject, exhibits, breakdown } = request;
  const { base, commit, heard } = input;
  const { task } = run.rules;
  const prompts = run.rules.prompts[repo.name] ?? {};
  const story = subject.kind === 'story' ? (await run.story(subject.id)).story : undefined;
  const showsDiff = story !== undefined && !writes && base !== commit;
  const wantsSubject = role === 'implement' && repo.settings.commitMessage.includes('{subject}');
  const dependencies = subject.kind === 'story' ? subject.dependencies : [];
  const [diff, learned, delivered, decided] = await Promise.all([
    showsDiff ? repo.git.commits.patch(base, commit, { maxBytes: DIFF_BYTES }) : '',
    notes.read(repo.git.records),
    Promise.all(dependencies.map((dependency) => describeDependency(step, dependency))),
    remarksBearingOn(step, story, input, request.plan?.paths),
  ]);
  const view = {
    base,
    commit,
    resumed: heard !== undefined,
    role,
    plan: await run.read([request.plan?.text]),
    failure: promptEvent(await run.read(exhibits.failure), [request.attempt, exhibits.failure]),
    diagnosis: await run.read(exhibits.diagnosis),
    revision: await run.read(exhibits.revision),
    proof: await run.read(exhibits.proof),
    material: await run.read(exhibits.material),
    objections: await run.read(exhibits.objections),
    finding: await run.read(exhibits.finding),
    redProbes: await run.read(exhibits.redProbes),
    seenProbes: await run.read(exhibits.seenProbes),
    commitMessage: showsDiff ? await describeCommit(step, story) : '',
    wantsSubject,
    recentSubjects: wantsSubject ? bullets(await recentSubjects(repo.git.clone.inClone, base)) : '',
    attempt: request.attempt,
    confined: repo.settings.sandbox !== undefined,
    reminder: promptEvent(request.reminder, step.id),
    story: story && storyView(story),
    hasWork: base !== commit,
    diff: diff && fenced(diff, 'diff'),
    documents: story && documentsOf(run, story.context),
    dependencies: delivered.join('\n\n'),
    awaited: role === 'plan' && story ? await describeAwaited(run, story, dependencies) : '',
    checks: describeChecks(repo.settings.checks),
    waveChecks: describeChecks(repo.settings.waveChecks),
    notes: bullets(newestWithin(learned, repo.settings.limits.notesBytes).map(({ text }) => text)),
    said: promptList(request.said, '\n\n'),
    decided: promptList(describeRemarks(decided), '\n\n'),
    additions: promptList(input.additions, '\n\n'),
    heldBack: await run.read(exhibits.heldBack),
    preamble: run.rules.backlog.preamble,
    goal: task.kind === 'goal' ? task.goal : undefined,
    task: { [breakdown ?? 'none']: true },
  };
  const stage = writes ? 'stage-write' : 'stage-judge';
  const template = prompts[exhibits.finding ? 'plan-tests' : isRole(role) ? role : stage] ?? '';
  const partials = { ...prompts, stage: prompts[`stage:${role}`] ?? '' };
  const { whole, news, keys } = renderPrompt(template, view, partials, heard);
  const sent = heard ? `${prompts._resumed ?? ''}\n${news}` : whole;
  // A path of the user's checkout would lead the agent out of its worktree.
  return { whole: withPathsFrom(repo.root, whole), news: withPathsFrom(repo.root, sent), keys };
}

async function describeCommit({ repo }: RepositoryStep, story: FiledStory): Promise<string> {
  const saved = await repo.git.savedWork.latest(story);
  return fenced(
    storyMessage(
      repo.settings.commitMessage,
      story,
      saved?.notes.summary ?? '',
      saved?.notes.subject,
    ).replace(/^Tidemill-.*\n?/gm, ''),
  );
}

function describeChecks(checks: Check[]): string {
  return bullets(checks.map(({ run }) => `\`${run}\``));
}

function storyView(story: Story): Record<string, string> {
  const { id, title, body, paths, allow, reproduce } = story;
  const listed = (items: string[]): string => items.map((item) => `\`${item}\``).join(', ');
  return {
    id,
    title,
    body,
    criteria: promptList(numberedCriteria(story), '\n'),
    paths: listed(paths),
    allow: listed(allow),
    reproduce: listed(reproduce),
  };
}

async function describeDependency(
  { run, repo: here }: RepositoryStep,
  { id, commit }: StoryCommit,
): Promise<string> {
  // Another machine knows neither the run's other repositories nor the stories that it has made.
  const name = (await run.findStory(id))?.repository ?? here.name;
  if (!(name in run.rules.repositories)) return `### ${id}, in another repository`;
  const repo = await run.repository(name);
  const shown = await repo.git.commits.summarise(commit);
  const place = repo.name === here.name ? '' : `, in another repository (${path.basename(repo.root)})`;
  return `### ${id}${place}\n\n${fenced(clip(shown, DELIVERY_CHARACTERS))}`;
}
