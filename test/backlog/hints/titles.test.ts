import { hintInSectionName } from '../../../src/backlog/hints/section-names.ts';
import { hintsInTitle } from '../../../src/backlog/hints/titles.ts';

const TITLES = {
  done: [
    'Moor ✅',
    '✅ Moor',
    'Moor ✔️ 2025-03-01',
    'Moor (done)',
    'Moor (Done in #12)',
    'Moor (already implemented)',
    'Moor — DONE',
    'Moor - shipped in v1.2',
    'Moor DONE',
    'Moor **done**',
    'Moor. Done.',
    'Moor: done',
    'Moor @done(2025-03-01)',
    'Moor <!-- done -->',
    'Moor | Status: done',
    '[DONE] Moor',
    '**DONE:** Moor',
    'DONE Moor',
    '~~Moor~~ DONE',
  ],
  dropped: [
    '~~Moor~~',
    '**~~Moor~~**',
    '<del>Moor</del>',
    '1.2 ~~Moor~~',
    'T004 [P] ~~Moor~~',
    '~~Moor~~ we anchor instead',
    'Moor (dropped: we anchor)',
    'Moor (won’t do)',
    'Moor [wontfix]',
    'Moor -- no longer needed',
    'Moor (duplicate of #4)',
    'Moor (superseded by TIDE-9)',
    'Moor (cancelled, we anchor)',
    'Moor ❌',
  ],
  blocked: [
    'Moor (blocked)',
    'Moor — blocked on the harbour',
    'Moor (waiting for Ana)',
    'BLOCKED: Moor',
    'Moor *(on hold)*',
    '⛔ Moor',
  ],
  later: [
    'Moor (later)',
    'Moor (moved to v2)',
    'Moor, maybe later',
    'Moor (deferred to v2)',
    'Moor #someday',
    'Moor (post-MVP)',
    'Moor - not for now',
    'Later: moor',
  ],
  'under way': ['Moor (in progress)', '[WIP] Moor', 'Moor 🚧'],
};

test.each(Object.entries(TITLES))('titles that say %s', (meaning, titles) => {
  expect(titles.filter((title) => hintsInTitle(title, 1)[0]?.meaning !== meaning)).toEqual([]);
});

test.each([
  'Moor (done by Friday)',
  'Moor (done by the harbour crew)',
  'Moor (done today, bow only)',
  'Moor (done?)',
  'Moor — DONE (bow only)',
  'Moor ✅ (bow only)',
  '[DONE except the stern] Moor',
  'Moor (shipped in 2.3.0, regression)',
  'Moor (already implemented in the harbour page)',
  'Moor (done in `quay.ts`)',
  'Moor (cancelled per Ana)',
  'Moor (do not implement yet)',
  'Moor (deferred post-launch)',
  'Moor (future feature)',
  'Moor (blocked waiting on a berth)',
  'Moor - not needed with the new quay',
  'Moor (optional)',
  'Moor (maybe)',
  'Moor (v2)',
  'Moor — N/A',
  'Moor (not required)',
  'Moor (after MVP)',
  'Moor (planned for v2)',
  'Moor (in a future release)',
  'Moor (pending approval)',
  'Moor (already exists)',
  '[HOLD] Moor',
  'Test the winch (currently skipped)',
  'Remove the old winch (no longer needed)',
  'Delete the branch (merged in #3)',
  'Duplicate: a whole voyage at once',
])('a title that is in doubt: %j', (title) => {
  expect(hintsInTitle(title, 1)[0]).toMatchObject({ sure: false });
});

test.each([
  'Moor (done)',
  'Moor (Done in #12)',
  'Moor ✅ 2025-03-01',
  '[DONE] Moor the boat',
  'DONE: Moor (bow first)',
  'Moor (skipped for MVP)',
  'Moor (not in scope)',
  "Moor (won't be implemented)",
  'Moor (DO NOT START)',
])('a title that is clear: %j', (title) => {
  expect(hintsInTitle(title, 1)[0]).toMatchObject({ sure: true });
});

test('the words of an ordinary title say nothing of its status', () => {
  const titles = [
    'Show done items',
    'Fix blocked popups',
    'Done button is misaligned',
    'Blocked users can still post',
    'Blocked by firewall message is unclear',
    'Mark a task as done',
    'Mark a task as DONE',
    'Set the state to **done**',
    'Rename `open` to `done`',
    'Add a "Done" column',
    'Save for later',
    'Add read-later',
    'Complete the checkout',
    'Fixed header on scroll',
    'Remove duplicate rows',
    'WIP limit for columns',
    'Filter by state (open, blocked, done)',
    'Filter by state (done, blocked or open)',
    'Toggle (done/undone)',
    'Handle open, blocked, and closed',
    'Flow: todo → doing → done',
    'Show (done) items in grey',
    'Skip list',
    'Import (skip empty rows)',
    'Import (complete rewrite)',
    'Add a filter (for closed tickets)',
    'Add (optional) flag to the CLI',
    'Add an (optional) CLI flag',
    'Add a cache (maybe with Redis)',
    'Upgrade the parser (v2.1)',
    'Export (not yet implemented)',
    'Export — not yet started',
    'Export (not done)',
    'Uploads: blocked by CORS in Safari',
    'Show ✅ for finished rows',
    'Replace the tick with ✅',
    'Use ~~MySQL~~ Postgres',
    'Cut start-up to ~2 s from ~5 s',
    'Add a status: done filter',
    'Link to [Done](done.md)',
    'Create src/done.ts',
    'Move jobs to tasks/done',
  ];
  expect(titles.filter((title) => hintsInTitle(title, 1).length > 0)).toEqual([]);
});

const SECTIONS = {
  done: [
    'Done',
    '✅ Completed (3)',
    'Recently shipped',
    'Completed features',
    'Done in v1.2',
    'Phase 1: Setup ✅',
    'Sprint 2 — complete',
  ],
  dropped: ["Won't do", 'Out of scope', 'Rejected ideas', 'Non-goals', '~~Billing~~', 'Cancelled / Dropped'],
  blocked: ['Blocked', 'On hold', 'Waiting on others'],
  later: [
    'Later',
    'Someday/Maybe',
    'Future work',
    'Ideas',
    'Parking lot',
    'Phase 4: Future enhancements',
    'P3 (nice to have)',
    'Backlog (later)',
  ],
  'under way': ['In progress'],
};

test.each(Object.entries(SECTIONS))('sections that say %s', (meaning, names) => {
  expect(names.filter((name) => hintInSectionName(name, 1)?.meaning !== meaning)).toEqual([]);
});

test.each([
  'Explicitly out of scope',
  'Things we will not do',
  'Not in v1',
  'Rejected approaches',
  'Completed Sprints',
  "What's done",
  'Already built',
  'Long-term goals',
  'Feature ideas',
  'Open ideas',
  'Remaining deferred',
  'Under consideration',
  'Old / archived',
  'Now / Later',
  'Blocked popups',
  'Done (bow only)',
  'Phase 1 (Complete by Friday)',
  'Phase 2: Changelog',
  'Phase 3: Wishlist',
  'Feature 4: Archive',
  'Phase 5 (optional)',
])('a section that is in doubt: %j', (name) => {
  expect(hintInSectionName(name, 1)).toMatchObject({ sure: false });
});

test.each(['Done', 'Completed (3)', 'Done in v1.2', 'Not in scope', 'Phase 4: Future enhancements'])(
  'a section that is clear: %j',
  (name) => {
    expect(hintInSectionName(name, 1)).toMatchObject({ sure: true });
  },
);

test('the name of a section of open work says nothing', () => {
  const names = [
    'Backlog',
    'Next',
    '✅ To do',
    'Not done',
    'Not Yet Implemented',
    'Remaining (not yet done)',
    'To be done',
    'Phase 5 (3/5 done)',
    'Phase 5 (80% complete)',
    'Future-proof',
    'Save for later',
    'Skip list',
    'v2',
    '2. Changelog',
    'Completed orders page',
    'Complete the features',
    'Phase 2 (in progress)',
    'Sprint 3 🚧',
    'Review',
    'Release',
    'API: key',
    'Mail: archive',
  ];
  expect(names.filter((name) => hintInSectionName(name, 1))).toEqual([]);
});
