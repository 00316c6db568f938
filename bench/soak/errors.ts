// Whatever a command says that is not plain progress is an error, and needs a cause that is on record.
import type { Kill, Victim } from './killer.ts';
import type { Message } from './user.ts';

const PROGRESS = [
  /^(Running and watching|Attaching to the live run|Agents: |Sandbox: on|Web UI: |`tidemill ui` opens)/,
  /^(First, set-up and the checks|Checking the base: |\d+ stor(y|ies) to do|The run is (running|stopping))/,
  /^\d+ (revision: )?(waiting|planning|implementing|checking|judging|merging)(, attempt \d+)?$/,
  /^\d+ (landed as \w+|is revised)$/,
  /^Wave \d+ passed$/,
  /^Pull request for \d+: (\S+ (open|merged)|not opened yet)(: (Waits for |Changes are requested|Being revised).*)?$/,
  /^Pull request for \d+: \S+ merged: The forge cannot pin the base, .* has the files that were proven/,
  /^(Already in the base|Replayed on today's base|Followed the base to)/,
  /^(the tracker|\S+@\S+): (refresh|revise|stop)\b/,
];

interface Verdict {
  name: string;
  /** The command then gives its remedy, and exits. */
  isFatal?: boolean;
}

interface Cause extends Verdict {
  text: RegExp;
  /** One of these has to have been killed shortly before. */
  victims: Victim[];
}

const CAUSES: Cause[] = [
  { name: 'ended by SIGKILL, since the soak killed it', text: /^SIGKILL$/, victims: ['command'] },
  {
    name: 'found the worker killed, and went on',
    text: /^(No worker is running|The run is interrupted)/,
    // A worker leaves if its server comes back on another port.
    victims: ['worker', 'server'],
  },
  {
    name: 'found the server killed, and went on',
    text: /^(The Temporal server is not running|Temporal does not answer .* Trying again)/,
    victims: ['server'],
  },
  {
    // Temporal counts a try that a kill has cut short like one that failed.
    name: 'warned of a workflow task that had taken four tries, and went on',
    text: /^The run's workflow fails at the same point/,
    victims: ['worker', 'server'],
  },
  {
    name: 'failed since its own git was killed, and was given again',
    text: /git \S+ was killed/,
    victims: ['git', 'git reader'],
    isFatal: true,
  },
  {
    name: 'could not start a worker since that or its server was killed, and was given again',
    text: /^The worker did not start/,
    victims: ['worker', 'server'],
    isFatal: true,
  },
];

const STOPPED: Verdict = { name: 'exited 3, since the soak ended the run with `stop`' };
const SHORTLY_MS = 60_000;

/** Counts the errors by command and cause, and lists those that have none. */
export function explainErrors(messages: Message[], kills: Kill[], stoppedAt = Infinity) {
  const explained = new Map<string, number>();
  const unexplained: string[] = [];
  const failing = new Set<string>();
  for (const message of messages) {
    const { command, text, at } = message;
    if (failing.has(command) && text.startsWith('  ')) continue;
    if (failing.delete(command) && /^Exit [12]$/.test(text)) continue;
    const isOfStop = command === 'run' && at >= stoppedAt;
    // The summary repeats what the run has said before.
    if (PROGRESS.some((pattern) => pattern.test(text)) || (isOfStop && !/^(Exit|SIG)/.test(text))) continue;
    const cause = isOfStop && text === 'Exit 3' ? STOPPED : causeOf(message, kills);
    if (cause?.isFatal) failing.add(command);
    const key = `\`${command}\` ${cause?.name}`;
    if (cause) explained.set(key, (explained.get(key) ?? 0) + 1);
    else unexplained.push(`${command}: ${text}`);
  }
  return { explained, unexplained };
}

function causeOf({ text, at }: Message, kills: Kill[]) {
  const recent = kills.filter((kill) => kill.at <= at && kill.at > at - SHORTLY_MS);
  return CAUSES.find(
    (cause) => cause.text.test(text) && recent.some(({ victim }) => cause.victims.includes(victim)),
  );
}
