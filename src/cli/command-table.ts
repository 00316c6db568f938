import { Option } from 'commander';
import { filled, list, positive } from './flag-values.ts';

export interface CommandEntry {
  usage: string;
  does: string;
  examples: string[];
  flags?: Option[];
  /** Imported only when it runs, so that help is quick. It takes `dir` and its flags and arguments by name. */
  load(): Promise<(options: never) => Promise<number>>;
}

const JSON_FLAG = new Option('--json', 'print JSON');
const FORMAT_FLAG = new Option('--format <name>', 'read the backlog in this format');
const ATTACH_FLAGS = [
  new Option('--detach', 'return once the run is under way'),
  new Option('--json', 'print the status as JSON at the end'),
];

/** Every command, under its heading in the help. */
export const COMMANDS: Record<string, CommandEntry[]> = {
  Start: [
    {
      usage: 'demo',
      does: 'Run a sample project with a scripted agent',
      examples: ['demo'],
      load: async () => (await import('./commands/demo.ts')).demo,
    },
    {
      usage: 'init',
      does: 'Write tidemill.yaml from what the repository shows',
      examples: ['init'],
      load: async () => (await import('./commands/init.ts')).init,
    },
    {
      usage: 'doctor',
      does: 'Check git, Temporal, agents, settings and backlog',
      examples: ['doctor'],
      flags: [new Option('--bundle', 'write a diagnosis for a bug report, without secrets'), JSON_FLAG],
      load: async () => (await import('./commands/doctor.ts')).doctor,
    },
    {
      usage: 'backlog [file]',
      does: 'Show the stories, their order and waves',
      examples: ['backlog TODO.md'],
      flags: [FORMAT_FLAG, new Option('--graph', 'print the dependency graph'), JSON_FLAG],
      load: async () => (await import('./commands/backlog.ts')).backlog,
    },
  ],
  Run: [
    {
      usage: 'run [file]',
      does: 'Run the backlog, or attach to the live run',
      examples: ['run', 'run --story S1,S2 --detach', 'run --goal "Support CSV" --until "npm test"'],
      flags: [
        new Option('--story <id>', 'only these stories; repeat it, or separate with commas').argParser(list),
        new Option('--wave <name>', 'only these waves, likewise').argParser(list),
        new Option('--max-stories <n>', 'at most this many stories').argParser(positive),
        new Option('--concurrency <n>', 'agents at once').argParser(positive),
        FORMAT_FLAG,
        new Option('--fix-baseline', 'if the checks fail on the base, repair that first'),
        new Option('--restart', "end the live run, keeping its work, and use today's settings"),
        new Option('--goal <text>', 'make the backlog from an objective')
          .argParser(filled)
          .conflicts(['story', 'wave', 'maxStories', 'format']),
        new Option('--until <command>', 'with --goal: plan more rounds until this passes').argParser(filled),
        new Option('--metric <command>', 'with --goal: end when its number stops improving').argParser(
          filled,
        ),
        new Option('--minimize', 'with --metric: lower is better'),
        ...ATTACH_FLAGS,
      ],
      load: async () => (await import('./commands/run.ts')).run,
    },
    {
      usage: 'sweep',
      does: 'Turn deferred findings into stories and run them',
      examples: ['sweep'],
      flags: ATTACH_FLAGS,
      load: async () => (await import('./commands/run.ts')).sweep,
    },
    {
      usage: 'revert <story> [text...]',
      does: 'Take a landed story out again and reopen it',
      examples: ['revert S3 "It broke the export"'],
      flags: ATTACH_FLAGS,
      load: async () => (await import('./commands/run.ts')).revert,
    },
    {
      usage: 'accept [stories...]',
      does: 'Bring landed stories into your branch, or publish them',
      examples: ['accept', 'accept S1 S2 --pr'],
      flags: [
        new Option('--push', 'push them to a branch of their own'),
        new Option('--pr', 'push them and open a pull request'),
      ],
      load: async () => (await import('./commands/accept.ts')).accept,
    },
  ],
  See: [
    {
      usage: 'status',
      does: 'Show the current or last run',
      examples: ['status --watch'],
      flags: [new Option('--watch', 'keep showing it until it ends'), JSON_FLAG],
      load: async () => (await import('./commands/status.ts')).status,
    },
    {
      usage: 'show <story>',
      does: "Show a story's plan, diff, evidence and cost per attempt",
      examples: ['show S3'],
      load: async () => (await import('./commands/show.ts')).show,
    },
    {
      usage: 'logs <story>',
      does: "Show what a story's agents and checks did",
      examples: ['logs S3 -f'],
      flags: [new Option('-f, --follow', 'keep printing until the story ends')],
      load: async () => (await import('./commands/logs.ts')).logs,
    },
    {
      usage: 'report',
      does: 'Say what landed, what did not and why',
      examples: ['report --html report.html'],
      flags: [
        new Option('--html <file>', 'write one offline page').argParser(filled).conflicts(['json', 'list']),
        JSON_FLAG,
        new Option('--run <id>', 'report on an earlier run').argParser(filled),
        new Option('--list', 'list the runs').conflicts('run'),
      ],
      load: async () => (await import('./commands/report.ts')).report,
    },
    {
      usage: 'ledger',
      does: 'List deferred work, or close entries',
      examples: ['ledger', 'ledger --close L-3f9c1a'],
      flags: [
        new Option('--all', 'list closed entries too'),
        new Option('--close <id>', 'close these entries; repeat it, or separate with commas')
          .argParser(list)
          .conflicts(['all', 'json']),
        JSON_FLAG,
      ],
      load: async () => (await import('./commands/records.ts')).ledger,
    },
    {
      usage: 'notes',
      does: 'List or prune what agents have learned about the repository',
      examples: ['notes', 'notes --drop N-7b20de'],
      flags: [
        new Option('--drop <id>', 'drop these notes; repeat it, or separate with commas')
          .argParser(list)
          .conflicts(['clear', 'json']),
        new Option('--clear', 'drop all of them').conflicts('json'),
        JSON_FLAG,
      ],
      load: async () => (await import('./commands/records.ts')).notes,
    },
  ],
  Steer: [
    {
      usage: 'answer <ask> <text...>',
      does: 'Answer an ask',
      examples: ['answer 3f9c-1 "Use a semicolon"'],
      load: async () => (await import('./commands/asks.ts')).answer,
    },
    {
      usage: 'approve <ask> [text...]',
      does: 'Say yes to an ask, or confirm an action',
      examples: ['approve 3f9c-1'],
      load: async () => (await import('./commands/asks.ts')).approve,
    },
    {
      usage: 'reject <ask> [text...]',
      does: 'Say no to an ask',
      examples: ['reject 3f9c-1 "Keep the old flag"'],
      load: async () => (await import('./commands/asks.ts')).reject,
    },
    {
      usage: 'guide <story> <text...>',
      does: "Add advice to a story's next agent call",
      examples: ['guide S3 "Reuse the parser" --now'],
      flags: [new Option('--now', 'interrupt the current call')],
      load: async () => (await import('./commands/steer.ts')).guide,
    },
    {
      usage: 'retry <story> [text...]',
      does: 'Give a story fresh attempts, and read its text again',
      examples: ['retry S3 "The fixture has moved"'],
      load: async () => (await import('./commands/steer.ts')).retry,
    },
    {
      usage: 'skip <story> [text...]',
      does: 'Drop a story from this run',
      examples: ['skip S3'],
      load: async () => (await import('./commands/steer.ts')).skip,
    },
    {
      usage: 'pause',
      does: 'Start no new agent call',
      examples: ['pause'],
      load: async () => (await import('./commands/pace.ts')).pause,
    },
    {
      usage: 'resume',
      does: 'Go on after a pause',
      examples: ['resume'],
      load: async () => (await import('./commands/pace.ts')).resume,
    },
    {
      usage: 'stop',
      does: 'End the run once its running steps end',
      examples: ['stop --now'],
      flags: [new Option('--now', 'end the steps too, and save their work')],
      load: async () => (await import('./commands/pace.ts')).stop,
    },
  ],
  'Look after': [
    {
      usage: 'worker',
      does: 'Run a worker in the foreground',
      examples: ['worker'],
      load: async () => (await import('./commands/worker.ts')).worker,
    },
    {
      usage: 'down',
      does: 'End every process of this Tidemill home, agents included',
      examples: ['down'],
      load: async () => (await import('./commands/down.ts')).down,
    },
    {
      usage: 'clean',
      does: 'List and remove what is no longer needed',
      examples: ['clean --yes'],
      flags: [
        new Option('-y, --yes', 'remove it; without this, it is only listed'),
        new Option('--unlanded', 'remove saved work that has not landed, too'),
      ],
      load: async () => (await import('./commands/clean.ts')).clean,
    },
  ],
};
