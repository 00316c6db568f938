import { existsSync } from 'node:fs';
import path from 'node:path';
import { Refusal } from '../domain/refusal.ts';
import type { Task } from '../domain/rules.ts';
import { currentBranch } from '../git/checkout.ts';
import type { Project } from '../home/layout.ts';
import { mask, secretsIn } from '../jobs/secrets.ts';
import { branchesOf } from '../rules/branches.ts';
import type { PinOptions } from '../rules/pin.ts';
import { findProject } from '../rules/project.ts';
import { describeRun, findRun, type LiveRun } from '../runs/find.ts';
import type { Link } from '../runs/link.ts';
import { sendSignal } from '../runs/signal.ts';
import { isJoinable, startRun, stopAndWait } from '../runs/start.ts';
import { readStatus, webPage } from '../runs/status.ts';
import { peekSettings } from '../settings/peek.ts';
import { tell } from './output.ts';
import { isInteractive, prompt } from './prompt.ts';
import { unappliedFlags } from './views/flags.ts';
import { attach, type AttachOptions } from './watch/attach.ts';

export interface LaunchOptions extends PinOptions, AttachOptions {
  restart?: boolean;
  /** Advice for a story's first agent call. */
  guidance?: { story: string; text: string };
}

/** Attaches to the live run, or else starts one for the task, and gives the exit code. */
export async function launch(options: LaunchOptions): Promise<number> {
  // With no project, pinning the rules says what is wrong, together with every other fault.
  const project = await findProject(options.dir).catch(ignoreRefusal);
  const last = project && (await findRun(project));
  if (last?.live && !options.restart && (await isJoinable(last))) {
    if (await isForCheckout(last.link.project)) return join(last, options);
    tell(`The run on ${last.link.project.branch} is still live. This is another, for another branch.`);
  }
  if (project) await offerInit(project, options.dir);
  return start(options, last?.live ? last : undefined);
}

async function start(options: LaunchOptions, live: LiveRun | undefined): Promise<number> {
  const [{ pinRules }, { announcement, payersOf }] = await Promise.all([
    import('../rules/pin.ts'),
    import('./announce.ts'),
  ]);
  const { project, rules, warnings } = await pinRules({ ...options, task: withoutSecrets(options.task) });
  warnings.forEach((warning) => tell(`Warning: ${warning}`));
  const payers = payersOf(rules);
  if (live && options.restart) await stopAndWait(live, tell);

  const { link, epoch, isNew } = await startRun(project, rules, tell);
  if (!isNew) {
    const other = await describeRun(link);
    return other?.live ? join(other, options) : attach(link, epoch, options);
  }
  if (options.guidance) await sendSignal(link, 'guide', options.guidance);
  tell(announcement(rules, project.branch));
  tellWebPage(link);
  return attach(link, epoch, options, payers);
}

async function join(run: LiveRun, options: LaunchOptions): Promise<number> {
  const { link, view } = run;
  const { task } = options;
  if (task.kind === 'sweep' || task.kind === 'revert') {
    throw new Refusal({
      cause: `A run is live on ${link.project.branch}, and \`${task.kind}\` is a run of its own.`,
      remedy: 'Wait for it to end (`tidemill run` follows it), or end it with `tidemill stop`.',
    });
  }
  tell(`Attaching to the live run on ${link.project.branch}.`);
  const { rules } = await readStatus(link.project, run);
  const unapplied = rules ? unappliedFlags(options, rules, link.project.root) : [];
  if (unapplied.length > 0) {
    tell(`Warning: the live run keeps its rules, so this does not apply: ${unapplied.join(', ')}.`);
    tell('  `tidemill run --restart` with the same flags starts a run that has them.');
  }
  if (view.phase === 'paused') tell('It is paused. `tidemill resume` lets it go on.');
  tellWebPage(link);
  return attach(link, view.epoch, options);
}

/** Other commands fall back on a run for another branch; starting one goes by the branch that is checked out. */
async function isForCheckout({ root, branch }: Project): Promise<boolean> {
  const [settings, checkedOut] = await Promise.all([peekSettings(root), currentBranch(root)]);
  return (branchesOf(settings, checkedOut)?.branch ?? branch) === branch;
}

async function offerInit({ root }: Project, dir: string): Promise<void> {
  if (!isInteractive() || existsSync(path.join(root, 'tidemill.yaml'))) return;
  const reply = await prompt('There is no tidemill.yaml. Write one from what the repository shows? [Y/n] ');
  if (reply === undefined || !/^(y|yes|)$/i.test(reply)) return;
  const { init } = await import('./commands/init.ts');
  await init({ dir });
  const confirmed = await prompt('Start the run with these settings? [y/N] ');
  if (/^y(es)?$/i.test(confirmed ?? '')) return;
  throw new Refusal({
    cause: 'No run was started.',
    remedy: 'Look over tidemill.yaml and the backlog, then `tidemill run`.',
  });
}

/** A task's text goes into prompts and commit messages. */
function withoutSecrets(task: Task): Task {
  const secrets = secretsIn(process.env);
  if (task.kind === 'goal') return { ...task, goal: mask(task.goal, secrets) };
  return task.kind === 'revert' && task.text ? { ...task, text: mask(task.text, secrets) } : task;
}

function tellWebPage({ project, server }: Link): void {
  const page = webPage(project, server);
  tell(page ? `Web UI: ${page}` : `Workflow ${project.workflowId} on ${server.address}`);
}

function ignoreRefusal(error: unknown): undefined {
  if (error instanceof Refusal) return undefined;
  throw error;
}
