import { Option } from 'commander';
import { commaList, filled, positive, repeated } from './flag-values.ts';

/** Takes `dir` and its flags and arguments by name. One that can end in several ways gives its exit code. */
type Handler = (options: never) => Promise<number> | Promise<void>;

export interface CommandEntry {
  usage: string;
  does: string;
  examples: string[];
  flags?: Option[];
  /** Imported only when it runs, so that help is quick. */
  load(): Promise<Handler>;
}

const JSON_FLAG = flag('--json', 'print JSON');
const FORMAT_FLAG = flag('--format <name>', 'read the backlog in this format');
const ATTACH_FLAGS = [
  flag('--detach', 'return once the run is under way'),
  flag('--json', 'print the status as JSON at the end'),
];

/** Every command, under its heading in the help. */
export const COMMANDS: Record<string, CommandEntry[]> = {
  Start: [
    {
      usage: 'demo',
      does: 'Run a sample project with a scripted agent',
      examples: ['demo'],
      load: async () => (await import('./commands/demo.ts')).demoCommand,
    },
    {
      usage: 'init',
      does: 'Write tidemill.yaml from what the repository shows',
      examples: ['init'],
      load: async () => (await import('./commands/init.ts')).initCommand,
    },
    {
      usage: 'doctor',
      does: 'Check git, Temporal, agents, settings and backlog',
      examples: ['doctor'],
      flags: [flag('--bundle', 'write a diagnosis for a bug report, without secrets'), JSON_FLAG],
      load: async () => (await import('./commands/doctor.ts')).doctorCommand,
    },
    {
      usage: 'backlog [file]',
      does: 'Show the stories, their order and waves',
      examples: ['backlog TODO.md'],
      flags: [FORMAT_FLAG, flag('--graph', 'print the dependency graph'), JSON_FLAG],
      load: async () => (await import('./commands/backlog.ts')).backlogCommand,
    },
  ],
  Run: [
    {
      usage: 'plan [file]',
      does: 'Plan every story now, and ask all questions before the run',
      examples: ['plan'],
      flags: [FORMAT_FLAG, ...ATTACH_FLAGS],
      load: async () => (await import('./commands/plan.ts')).planCommand,
    },
    {
      usage: 'run [file]',
      does: 'Run the backlog, or attach to the live run',
      examples: ['run', 'run --story S1,S2 --detach', 'run --goal "Support CSV" --until "npm test"'],
      flags: [
        flag('--story <id>', 'only these stories; repeat it, or separate with commas', commaList),
        flag('--wave <name>', 'only these waves, likewise', commaList),
        flag('--max-stories <n>', 'at most this many stories', positive),
        flag('--concurrency <n>', 'agents at once', positive),
        FORMAT_FLAG,
        flag('--fix-baseline', 'if the checks fail on the base, repair that first'),
        flag(
          '--watch',
          'stay when the backlog is done: take committed stories and follow the base',
        ).conflicts(['story', 'wave', 'maxStories', 'goal']),
        flag('--restart', "end the live run, keeping its work, and use today's settings"),
        flag('--goal <text>', 'make the backlog from an objective', filled).conflicts([
          'story',
          'wave',
          'maxStories',
          'format',
        ]),
        flag('--until <command>', 'with --goal: plan more rounds until this passes', filled),
        flag('--metric <command>', 'with --goal: end when its number stops improving', filled),
        flag('--minimize', 'with --metric: lower is better'),
        ...ATTACH_FLAGS,
      ],
      load: async () => (await import('./commands/run.ts')).runCommand,
    },
    {
      usage: 'add <title>',
      does: 'Write a story into the backlog; a live run takes it',
      examples: ['add "Export as CSV" --criterion "Quotes are escaped" --after S3'],
      flags: [
        flag('--body <text>', 'what the story is about'),
        flag('--criterion <text>', 'an acceptance criterion; repeat it for more', repeated),
        flag('--after <story>', 'a story that it depends on; repeat it, or separate with commas', commaList),
      ],
      load: async () => (await import('./commands/stories.ts')).addCommand,
    },
    {
      usage: 'refresh',
      does: "Bring the backlog's new stories and new text into the live run",
      examples: ['refresh'],
      load: async () => (await import('./commands/stories.ts')).refreshCommand,
    },
    {
      usage: 'revise <story> <text...>',
      does: 'Change a landed story, starting from its work',
      examples: ['revise S3 "Keep it, but sort the columns"'],
      flags: ATTACH_FLAGS,
      load: async () => (await import('./commands/run.ts')).reviseCommand,
    },
    {
      usage: 'sweep',
      does: 'Turn deferred findings into stories and run them',
      examples: ['sweep'],
      flags: ATTACH_FLAGS,
      load: async () => (await import('./commands/run.ts')).sweepCommand,
    },
    {
      usage: 'revert <story> [text...]',
      does: 'Take a landed story out again and reopen it',
      examples: ['revert S3 "It broke the export"'],
      flags: ATTACH_FLAGS,
      load: async () => (await import('./commands/run.ts')).revertCommand,
    },
    {
      usage: 'accept [stories...]',
      does: 'Bring landed stories into your branch, or publish them',
      examples: ['accept', 'accept S1 S2 --pr'],
      flags: [
        flag('--push', 'push them to a branch of their own'),
        flag('--pr', 'push them and open a pull request'),
      ],
      load: async () => (await import('./commands/accept.ts')).acceptCommand,
    },
  ],
  See: [
    {
      usage: 'ui',
      does: 'Open the review page: asks, diffs and evidence, and the live run',
      examples: ['ui', 'ui --port 7420 --no-open'],
      flags: [
        flag('--port <n>', 'listen on this port of 127.0.0.1', positive),
        flag('--no-open', 'only print the address'),
        JSON_FLAG,
      ],
      load: async () => (await import('./commands/ui.ts')).uiCommand,
    },
    {
      usage: 'status',
      does: 'Show the current or last run',
      examples: ['status --watch'],
      flags: [flag('--watch', 'keep showing it until it ends'), JSON_FLAG],
      load: async () => (await import('./commands/status.ts')).statusCommand,
    },
    {
      usage: 'show <story>',
      does: "Show a story's plan, diff, evidence and cost per attempt",
      examples: ['show S3'],
      load: async () => (await import('./commands/show.ts')).showCommand,
    },
    {
      usage: 'logs <story>',
      does: "Show what a story's agents and checks did",
      examples: ['logs S3 -f'],
      flags: [flag('-f, --follow', 'keep printing until the story ends')],
      load: async () => (await import('./commands/logs.ts')).logsCommand,
    },
    {
      usage: 'report',
      does: 'Say what landed, what did not and why',
      examples: ['report --html report.html'],
      flags: [
        flag('--html <file>', 'write the review page as one offline file', filled).conflicts([
          'json',
          'list',
        ]),
        JSON_FLAG,
        flag('--run <id>', 'report on an earlier run', filled),
        flag('--list', 'list the runs').conflicts('run'),
      ],
      load: async () => (await import('./commands/report.ts')).reportCommand,
    },
    {
      usage: 'stats',
      does: "Show outcomes and cost across this repository's runs",
      examples: ['stats'],
      flags: [JSON_FLAG],
      load: async () => (await import('./commands/stats.ts')).statsCommand,
    },
    {
      usage: 'ledger',
      does: 'List deferred work, or close entries',
      examples: ['ledger', 'ledger --close L-3f9c1a'],
      flags: [
        flag('--all', 'list closed entries too'),
        flag('--close <id>', 'close these entries; repeat it, or separate with commas', commaList).conflicts([
          'all',
          'json',
        ]),
        JSON_FLAG,
      ],
      load: async () => (await import('./commands/records.ts')).ledgerCommand,
    },
    {
      usage: 'notes',
      does: 'List or prune what agents have learned about the repository',
      examples: ['notes', 'notes --drop N-7b20de'],
      flags: [
        flag('--drop <id>', 'drop these notes; repeat it, or separate with commas', commaList).conflicts([
          'clear',
          'json',
        ]),
        flag('--clear', 'drop all of them').conflicts('json'),
        JSON_FLAG,
      ],
      load: async () => (await import('./commands/records.ts')).notesCommand,
    },
  ],
  Steer: [
    {
      usage: 'answer <ask> <text...>',
      does: 'Answer an ask',
      examples: ['answer 3f9c-1 "Use a semicolon"'],
      load: async () => (await import('./commands/asks.ts')).answerCommand,
    },
    {
      usage: 'approve <ask> [text...]',
      does: 'Say yes to an ask, or confirm an action',
      examples: ['approve 3f9c-1'],
      load: async () => (await import('./commands/asks.ts')).approveCommand,
    },
    {
      usage: 'reject <ask> [text...]',
      does: 'Say no to an ask',
      examples: ['reject 3f9c-1 "Keep the old flag"'],
      load: async () => (await import('./commands/asks.ts')).rejectCommand,
    },
    {
      usage: 'guide <story> <text...>',
      does: "Add advice to a story's next agent call",
      examples: ['guide S3 "Reuse the parser" --now'],
      flags: [flag('--now', 'interrupt the current call')],
      load: async () => (await import('./commands/steer.ts')).guideCommand,
    },
    {
      usage: 'retry <story> [text...]',
      does: 'Give a story fresh attempts, and read its text again',
      examples: ['retry S3 "The fixture has moved"'],
      load: async () => (await import('./commands/run.ts')).retryCommand,
    },
    {
      usage: 'skip <story> [text...]',
      does: 'Drop a story from this run',
      examples: ['skip S3'],
      load: async () => (await import('./commands/steer.ts')).skipCommand,
    },
    {
      usage: 'takeover <story>',
      does: 'Hold a story, and get a folder with its work',
      examples: ['takeover S3'],
      flags: [JSON_FLAG],
      load: async () => (await import('./commands/takeover.ts')).takeoverCommand,
    },
    {
      usage: 'handback <story> [text...]',
      does: "Have what is in that folder proven as the story's work",
      examples: ['handback S3 "I mended the parser"'],
      flags: [flag('--detach', 'if this starts a run, return once it is under way')],
      load: async () => (await import('./commands/takeover.ts')).handbackCommand,
    },
    {
      usage: 'pause',
      does: 'Start no new agent call',
      examples: ['pause'],
      load: async () => (await import('./commands/steer.ts')).pauseCommand,
    },
    {
      usage: 'resume',
      does: 'Go on after a pause',
      examples: ['resume'],
      load: async () => (await import('./commands/steer.ts')).resumeCommand,
    },
    {
      usage: 'stop',
      does: 'End the run once its running steps end',
      examples: ['stop --now'],
      flags: [flag('--now', 'end the steps too, and save their work')],
      load: async () => (await import('./commands/steer.ts')).stopCommand,
    },
  ],
  'Look after': [
    {
      usage: 'worker',
      does: 'Run a worker in the foreground',
      examples: ['worker'],
      load: async () => (await import('./commands/worker.ts')).workerCommand,
    },
    {
      usage: 'mcp',
      does: 'Let your own assistant read and steer runs, as an MCP server on stdio',
      examples: ['mcp'],
      flags: [flag('--allow-approve', 'let it approve, accept and raise a budget too')],
      load: async () => (await import('./commands/mcp.ts')).mcpCommand,
    },
    {
      usage: 'down',
      does: 'End every process of this Tidemill home, agents included',
      examples: ['down'],
      load: async () => (await import('./commands/down.ts')).downCommand,
    },
    {
      usage: 'clean',
      does: 'List and remove what is no longer needed',
      examples: ['clean --yes'],
      flags: [
        flag('-y, --yes', 'remove it; without this, it is only listed'),
        flag('--unlanded', 'remove saved work that has not landed, too'),
      ],
      load: async () => (await import('./commands/clean.ts')).cleanCommand,
    },
  ],
};

function flag(usage: string, does: string, parse?: (value: string, earlier: never) => unknown): Option {
  const option = new Option(usage, does);
  return parse ? option.argParser(parse as (value: string) => unknown) : option;
}
