import { setCurrentDetails, upsertMemo } from '@temporalio/workflow';
import { type ListName, packStory, PAGE_SIZE, pageKey, type RunSummary } from '../../domain/run-memo.ts';
import type { RunView } from '../../domain/run-view.ts';
import { listedAsks } from '../../scheduler/asks.ts';
import type { RunState } from '../../scheduler/run-state.ts';
import { askView, pullRequestView, runSummary, storyView, waveView } from '../../scheduler/run-view.ts';
import { runDetails } from '../../scheduler/web-ui-details.ts';
import { setStateAttributes } from '../search-attributes.ts';

/** Keeps the memo, the search attributes and the Web UI's details true to the run, writing only what changed. */
export class StatusPublisher {
  /** The whole memo. A run that continues as new does not inherit it. */
  readonly memo: Record<string, unknown> = {};
  private changes: Record<string, unknown> = {};
  private readonly shown = new Map<ListName, readonly unknown[]>();

  constructor(private readonly searchable: boolean) {}

  /** Takes note of the memo that this execution started with. */
  inherit(memo: Record<string, unknown>): void {
    Object.assign(this.memo, memo);
  }

  show(run: RunState): void {
    this.stageList('stories', [...run.stories.values()], (row) => packStory(storyView(row)));
    this.stageList('waves', run.waves, waveView);
    this.stageList('pullRequests', run.pullRequests, pullRequestView);
    this.stageList('asks', listedAsks(run), askView);
    this.stageList('decisions', run.decisions);
    this.stageList('notices', run.notices);
    this.publish(runSummary(run), run.asks.length > 0);
    setCurrentDetails(runDetails(run));
  }

  /** For the times when the run has no state: before it opens, and once it has ended. */
  showView({ stories, waves, pullRequests = [], asks, decisions, notices, ...summary }: RunView): void {
    this.stageList('stories', stories, packStory);
    this.stageList('waves', waves);
    this.stageList('pullRequests', pullRequests);
    this.stageList('asks', asks);
    this.stageList('decisions', decisions);
    this.stageList('notices', notices);
    this.publish(summary, asks.length > 0);
  }

  private publish(summary: RunSummary, needsPerson: boolean): void {
    this.stage('run', summary);
    if (Object.keys(this.changes).length > 0) upsertMemo(this.changes);
    this.changes = {};
    if (this.searchable) setStateAttributes(summary.phase, needsPerson);
  }

  /** Items are replaced and never changed, so a page of the same items need not be looked at. */
  private stageList<Item>(
    list: ListName,
    items: readonly Item[],
    view: (item: Item) => unknown = (item) => item,
  ): void {
    const before = this.shown.get(list) ?? [];
    this.shown.set(list, [...items]);
    for (
      let start = 0;
      start < items.length || pageKey(list, start / PAGE_SIZE) in this.memo;
      start += PAGE_SIZE
    ) {
      const page = items.slice(start, start + PAGE_SIZE);
      const isSame =
        page.length > 0 &&
        before[start + page.length] === items[start + page.length] &&
        page.every((item, at) => item === before[start + at]);
      if (!isSame) this.stage(pageKey(list, start / PAGE_SIZE), page.length > 0 ? page.map(view) : null);
    }
  }

  /** `null` removes the key. */
  private stage(key: string, value: unknown): void {
    if (JSON.stringify(this.memo[key] ?? null) === JSON.stringify(value)) return;
    this.changes[key] = value;
    if (value === null) Reflect.deleteProperty(this.memo, key);
    else this.memo[key] = value;
  }
}
