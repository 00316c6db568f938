import { setCurrentDetails, upsertMemo } from '@temporalio/workflow';
import { type Headline, type ListName, PAGE_SIZE, packStory, pageKey } from '../../domain/memo.ts';
import { describeRun } from '../../domain/run/details.ts';
import type { RunState } from '../../domain/run/state.ts';
import { askView, headline, storyView, waveView } from '../../domain/run/view.ts';
import { webText } from '../../domain/web-text.ts';
import type { RunView } from '../../domain/view.ts';
import { advertise } from '../search-attributes.ts';

/** Keeps the memo, the search attributes and the Web UI's details true to the run, writing only what changed. */
export class Mirror {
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
    this.stageList('asks', run.asks, askView);
    this.stageList('decisions', run.decisions);
    this.stageList('notices', run.notices);
    this.showHeadline(headline(run), run.asks.length > 0);
    setCurrentDetails(describeRun(run));
  }

  showEnd({ stories, waves, asks, decisions, notices, ...rest }: RunView): void {
    this.stageList('stories', stories, packStory);
    this.stageList('waves', waves);
    this.stageList('asks', asks);
    this.stageList('decisions', decisions);
    this.stageList('notices', notices);
    this.showHeadline(rest, asks.length > 0);
    // A run that never opened has no table to leave behind.
    if (stories.length === 0) setCurrentDetails(webText(rest.reason ?? '', 1000));
  }

  showHeadline(content: Headline, needsPerson: boolean): void {
    this.stage('run', content);
    if (Object.keys(this.changes).length > 0) upsertMemo(this.changes);
    this.changes = {};
    if (this.searchable) advertise(content.phase, needsPerson);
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
