import {
  ActivityFailure,
  type ActivityOptions,
  CancellationScope,
  isCancellation,
} from '@temporalio/workflow';
import type { Activities } from '../../activities/index.ts';
import type { PullRequestRef } from '../../activities/pull-requests/context.ts';
import type { Assessment, PullRequestStatus } from '../../domain/pull-requests.ts';
import type { Question } from '../../domain/run-view.ts';
import type { Grant, PullRequestInput, RequestTypes } from '../../domain/workflow-messages.ts';
import { activities, causeOf, FORGE_RETRIES, ignoreFailure } from '../activities.ts';
import { Child } from '../child/child.ts';

/** One pull request, with the ways in which its workflow asks the forge and waits. */
export class FollowedPullRequest {
  /** Its branch on the forge, once it has been assessed. */
  id = '';
  /** A head that a person has let go on without CI. */
  withoutCi?: string;
  /** Until when CI may stay silent on this head. */
  ciWait?: { head: string; until: number };
  /** Since when the forge has put off the merge of this head on this base, and whether a push was tried. */
  putOff?: { head: string; base: string; since: number; wasPushed?: boolean };
  private stories: string[] = [];
  private isRunOver = false;

  constructor(
    readonly child: Child,
    readonly input: PullRequestInput,
  ) {}

  get ref(): PullRequestRef {
    const { rules, epoch } = this.input;
    return { rules, epoch, id: this.id, stories: this.stories, withoutCi: this.withoutCi };
  }

  /** Waits until none of its stories is being worked on. Gives false if the run ends instead. */
  async awaitRest(): Promise<boolean> {
    if (!this.isRunOver) await this.waitForRun({ until: 'rest', isSettled: true });
    return !this.isRunOver;
  }

  /** Gives false if something has changed meanwhile. */
  async awaitTurn(): Promise<boolean> {
    return !(await this.waitForRun({ until: 'turn' })).hasChanged;
  }

  async assess(): Promise<Assessment> {
    const seen = await this.call('look', (forge) => forge.assessPullRequest(this.ref));
    this.id = seen.id;
    this.show(seen.status);
    return seen;
  }

  show(status: PullRequestStatus): void {
    this.child.run.tell({ type: 'pull-request', status });
    this.child.show(status.state);
  }

  /** Temporal tries again while the forge is down or has set a limit. Then, or for any other fault, a person is asked. */
  async call<Result>(what: string, activity: (forge: Activities) => Promise<Result>): Promise<Result> {
    const patiently = { scheduleToCloseTimeout: Math.max(this.input.outage, 60_000), ...FORGE_RETRIES };
    for (;;) {
      try {
        return await activity(this.activities(what, patiently));
      } catch (error) {
        if (!(error instanceof ActivityFailure) || isCancellation(error)) throw error;
        const again =
          'try again, once you have put it right. A new token needs `tidemill down` and `run` first';
        const text = `Pull requests cannot go on: ${causeOf(error)}`;
        await this.child.askOrHalt(
          { kind: 'pull-request', text, choices: { approve: again, answer: again } },
          text,
        );
      }
    }
  }

  /** Waits until the pull request no longer stands as it was seen. The run may end meanwhile. */
  async awaitChange(seen: Assessment): Promise<void> {
    await this.race(seen, true);
  }

  /** Gives nothing if the pull request changes before the work is done, and then the work is cancelled. */
  unlessChanged<Result>(seen: Assessment, work: () => Promise<Result>): Promise<Result | undefined> {
    return this.race(seen, false, work);
  }

  /** The ask is withdrawn if the pull request changes. A rejection halts the workflow. */
  ask(seen: Assessment, text: string, choices: Question['choices']): Promise<Grant<'ask'> | undefined> {
    const reject = 'leave the pull request as it is, for this run';
    const question = { kind: 'pull-request', pullRequest: this.id, choices: { ...choices, reject } } as const;
    const name = seen.status.url ?? `The pull request for ${this.input.name}`;
    return this.unlessChanged(seen, () => this.child.askOrHalt({ ...question, text: `${name}: ${text}` }));
  }

  private async race<Result>(
    seen: Assessment,
    isSettled: boolean,
    work?: () => Promise<Result>,
  ): Promise<Result | undefined> {
    const scope = new CancellationScope();
    const changes = (): Promise<unknown> =>
      Promise.race([
        this.waitForRun({ until: 'change', isSettled }),
        // It polls by Temporal's retries, which add nothing to the history. Its faults show at the next look.
        this.activities('wait for a change', FORGE_RETRIES)
          .awaitPullRequestChange(this.ref, seen)
          .catch(ignoreFailure),
      ]);
    try {
      return await scope.run(() =>
        Promise.race([changes().then(() => undefined), ...(work ? [work()] : [])]),
      );
    } finally {
      scope.cancel();
    }
  }

  private async waitForRun(want: RequestTypes['pull-request']['want']): Promise<Grant<'pull-request'>> {
    const given = await this.child.run.request({ kind: 'pull-request', ...want });
    this.stories = given.stories;
    this.isRunOver = given.isRunOver;
    return given;
  }

  private activities(what: string, options: ActivityOptions): Activities {
    return activities(`${this.input.name} · ${what}`, options);
  }
}
