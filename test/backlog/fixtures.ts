/** One small backlog in each format, with two open stories, and what marking both of them done changes. */
export interface Fixture {
  format: string;
  file: string;
  text: string;
  open: (string | RegExp)[];
  marked: (text: string) => string;
}

const ticked = (text) => text.replaceAll('[ ]', '[x]');

export const FIXTURES: Fixture[] = [
  {
    format: 'tidemill',
    file: 'BACKLOG.md',
    text: `# Harbour

## TIDE-1 — Parse the gauge’s feed

- **Status:** todo <!-- soon -->
- **Acceptance criteria:**
  - Heights are in metres. Check: \`npm test\`

## TIDE-2: Predict high water

- **Dependencies:** TIDE-1
- **Status:** \`todo\`
`,
    open: ['TIDE-1', 'TIDE-2'],
    marked: (text) => text.replaceAll('todo', 'done'),
  },
  {
    format: 'openspec',
    file: 'openspec/changes/add-tides/tasks.md',
    text: '## 1. Feed\n\n- [x] 1.1 Fetch it\n- [ ] 1.2 Parse it\n  - [ ] in metres\n\n## 2. Chart\n\n- [ ] 2.1 Draw the curve\n',
    open: ['1', '2'],
    marked: ticked,
  },
  {
    format: 'speckit',
    file: 'specs/004-tides/tasks.md',
    text: '## Phase 1: Feed\n\n- [ ] T001 [P] Fetch it\n- [ ] T002 Parse it\n\n## Phase 2: Chart\n\n- [ ] T003 [US1] Draw the curve\n',
    open: ['1', '2'],
    marked: (text) => text.replaceAll('[ ]', '[X]'),
  },
  {
    format: 'kiro',
    file: '.kiro/specs/tides/tasks.md',
    text: '# Plan\n\n- [ ] 1. Feed\n  - [ ] 1.1 Fetch it\n    - _Requirements: 1.1_\n  - [ ] 1.2 Parse it\n',
    open: ['1.1', '1.2'],
    marked: ticked,
  },
  {
    format: 'checklist',
    file: 'TODO.md',
    text: '# Harbour\n\n* [x] Buy a gauge\n* [ ] Fetch the feed\n  * hourly\n1. [ ] 潮汐表を描く',
    open: [/^fetch-the-feed-\w{6}$/, /^潮汐表を描く-\w{6}$/],
    marked: ticked,
  },
  {
    format: 'ralph',
    file: 'scripts/ralph/prd.json',
    text: `{
\t// kept
\t"userStories": [
\t\t{"id": "R-1", "title": "Fetch \\u003cfeed\\u003e", "priority": 1.0, "passes": false},
\t\t{"id": "R-2", "title": "Draw", "priority": 2, "passes" : false,},
\t]
}`,
    open: ['R-1', 'R-2'],
    marked: (text) => text.replaceAll('false', 'true'),
  },
  {
    format: 'taskmaster',
    file: '.taskmaster/tasks/tasks.json',
    text: `{"master": {"tasks": [
  {"id": 1, "title": "Fetch", "status": "pending", "subtasks": [{"id": 1.10, "title": "Retry", "status": "pending"}]},
  {"id": "2", "title": "Draw", "status": "pending", "dependencies": [1]}
]}}
`,
    open: ['1', '2'],
    marked: (text) => text.replaceAll('pending', 'done'),
  },
  {
    format: 'aesop',
    file: 'tracker.json',
    text: `{"items": [
  {"slug": "fetch", "prompt": "Fetch the feed", "status": "todo"},
  {"slug": "draw", "prompt": "Draw the curve", "status": "todo"}
]}
`,
    open: ['fetch', 'draw'],
    marked: (text) => text.replaceAll('todo', 'done'),
  },
  {
    format: 'bmad-sprint',
    file: '_bmad-output/implementation-artifacts/sprint-status.yaml',
    text: `# kept
story_location: {project-root}/_bmad-output/implementation-artifacts
development_status:
  epic-1: in-progress
  1-1-fetch: backlog # soon
  1-2-draw:
    status: 'backlog'
  epic-1-retrospective: optional
`,
    open: ['1-1-fetch', '1-2-draw'],
    marked: (text) => text.replaceAll('backlog', 'done'),
  },
];
