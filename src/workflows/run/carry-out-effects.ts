import {
  CancellationScope,
  getExternalWorkflowHandle,
  ParentClosePolicy,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { childId } from '../../domain/child-ids.ts';
import { webText } from '../../domain/web-ui-text.ts';
import { type ChildReport, type StartReason, TASK_TIMEOUT_MS } from '../../domain/workflow-messages.ts';
import { endAmendment } from '../../scheduler/amendments.ts';
import { receiveMessage } from '../../scheduler/child-messages.ts';
import { notice } from '../../scheduler/decisions.ts';
import type { Effect } from '../../scheduler/effects.ts';
import type { RunState } from '../../scheduler/run-state.ts';
import { activities, causeOf } from '../activities.ts';
import { REPOSITORY, STORY } from '../search-attributes.ts';
import { instructionSignal } from '../signals.ts';
import type { Inbox } from './inbox.ts';

type Start = Extract<Effect, { type: 'start' }>;

const VERBS: Partial<Record<StartReason, string>> = { revert: 'Revert ', revise: 'Revise ', plan: 'Plan ' };

/** Carries out what the run has decided, without making it wait. */
export class Effects {
  private underWay = 0;
  /** A child can be cancelled only once it exists. */
  private readonly starting = new Map<string, Promise<unknown>>();
  private amending?: CancellationScope;

  constructor(
    private readonly run: RunState,
    private readonly inbox: Inbox,
  ) {}

  perform(): void {
    for (const effect of this.run.effects.splice(0)) {
      this.underWay++;
      void this.carryOut(effect)
        .catch((error: unknown) => this.fail(effect, causeOf(error)))
        .finally(() => this.underWay--);
    }
  }

  areDone(): boolean {
    return this.underWay === 0;
  }

  private async carryOut(effect: Effect): Promise<unknown> {
    const { rules, epoch, policy, counts } = this.run;
    switch (effect.type) {
      case 'start':
        return this.start(effect);
      case 'instruct':
        return getExternalWorkflowHandle(this.idOf(effect.owner)).signal(
          instructionSignal,
          effect.instruction,
        );
      case 'cancel':
        await this.starting.get(effect.owner);
        return getExternalWorkflowHandle(this.idOf(effect.owner)).cancel();
      case 'notify':
        if (!policy.notifies) return undefined;
        return activities(`notify · ${effect.event}`).notify(
          { rules, epoch },
          ++counts.notifications,
          effect,
        );
      case 'confirm-action':
        return activities(`confirm ${effect.id}`).confirmAction({ rules, epoch }, effect.id);
      case 'drop-revision':
        return activities(`${effect.story} · give up its revision`).dropRevision({ rules, epoch }, effect);
      case 'keep-guidance':
        return activities(`${effect.story} · keep what was said`).keepRemarks(
          { rules, epoch },
          effect.story,
          [effect.text],
        );
      case 'amend':
        return this.amend(effect);
      case 'cancel-amendment':
        return this.amending?.cancel();
    }
  }

  private async amend({ number, amendment, begun }: Extract<Effect, { type: 'amend' }>): Promise<void> {
    const { rules, epoch } = this.run;
    const summary = amendment.kind === 'base' ? 'follow the base' : amendment.kind;
    this.amending = new CancellationScope();
    const amended = await this.amending
      .run(() => activities(summary).amendRun({ rules, epoch }, number, { amendment, begun }))
      .catch((error: unknown) => ({ kind: 'refused' as const, reason: causeOf(error) }));
    this.inbox.post((run) => endAmendment(run, amended));
  }

  private start(effect: Start): Promise<unknown> {
    const { owner } = effect.input;
    const repository = workflowInfo().typedSearchAttributes.get(REPOSITORY);
    const attributes = [
      ...(repository === undefined ? [] : [{ key: REPOSITORY, value: repository }]),
      ...(effect.workflow === 'story' ? [{ key: STORY, value: effect.input.story }] : []),
    ];
    const started = startChild(effect.workflow, {
      workflowId: this.idOf(owner),
      args: [effect.input],
      // Children outlive the run's continuing as new.
      parentClosePolicy: ParentClosePolicy.ABANDON,
      workflowTaskTimeout: TASK_TIMEOUT_MS,
      staticSummary: webText(summaryOf(effect, this.run), 75),
      typedSearchAttributes: this.run.searchable ? attributes : [],
    }).finally(() => this.starting.delete(owner));
    this.starting.set(owner, started);
    return started;
  }

  /** A child that cannot be signalled or cancelled has closed, and the worker's termination watcher will report that. */
  private fail(effect: Effect, cause: string): void {
    if (effect.type === 'start') {
      const outcome = { kind: 'halted', reason: `Its workflow did not start: ${cause}` } as const;
      const reports: ChildReport[] = [{ type: 'ended', outcome }];
      this.inbox.post((run) => receiveMessage(run, { epoch: run.epoch, from: effect.input.owner, reports }));
    } else if (['notify', 'confirm-action', 'drop-revision', 'keep-guidance'].includes(effect.type)) {
      this.inbox.post((run) => notice(run, 'warning', cause));
    }
  }

  private idOf(owner: string): string {
    return childId(this.run.runId, this.run.epoch, owner);
  }
}

function summaryOf(effect: Start, { stories }: RunState): string {
  switch (effect.workflow) {
    case 'story': {
      const { story, occasion } = effect.input;
      const name = `${VERBS[occasion] ?? ''}${story}`;
      return [name, stories.get(story)?.title].filter(Boolean).join(' · ');
    }
    case 'wave': {
      const { wave, purpose } = effect.input;
      const members = [...stories.values()].filter((row) => row.wave === wave).map(({ id }) => id);
      return `Wave ${wave} · ${purpose === 'backlog' ? members.join(', ') : purpose}`;
    }
    case 'merge':
      return `Merge ${effect.input.batch.map(({ story }) => story).join(', ')}`;
    case 'pullRequest':
      return `Pull request · ${effect.input.name}`;
  }
}
