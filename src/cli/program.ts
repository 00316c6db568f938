import { Command } from 'commander';
import { statSync } from 'node:fs';
import path from 'node:path';
import { ownCheckout } from '../client/own-checkout.ts';
import { packageVersion } from '../client/version.ts';
import { Refusal } from '../domain/refusal.ts';
import { type CommandEntry, COMMANDS } from './command-table.ts';
import { tell } from './output.ts';

const EXIT_CODES = `
Exit codes: 0 success, 1 the run ended otherwise, 2 refused, 3 stopped on request.
\`tidemill help COMMAND\` shows a command's options and an example.`;

export function createProgram(): Command {
  const program = new Command('tidemill')
    .description('Drives coding agents through a backlog to a proven git branch.')
    .version(packageVersion(), '-V, --version', 'show the version')
    .option('-C <dir>', 'act as if started in this folder')
    .helpOption('-h, --help', 'show help')
    .showHelpAfterError('`tidemill help [COMMAND]` shows the usage.')
    // Its messages quote what was typed.
    .configureOutput({ outputError: (message) => tell(message.trimEnd()) })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText('after', EXIT_CODES)
    .exitOverride();
  for (const [group, entries] of Object.entries(COMMANDS)) {
    program.commandsGroup(`${group}:`);
    for (const entry of entries) register(program, entry);
  }
  program
    .command('help [command]')
    .description('Show help for a command')
    .addHelpText('after', examplesText(['help run']))
    .action((name?: string) => showHelp(program, name));
  return program;
}

/** Commander's own `help` does not say so when it knows no such command. */
function showHelp(program: Command, name: string | undefined): void {
  if (name === undefined) program.help();
  program.commands.find((command) => command.name() === name)?.help();
  program.parse([name], { from: 'user' });
}

function register(program: Command, entry: CommandEntry): void {
  const command = program.command(entry.usage).description(entry.does);
  for (const flag of entry.flags ?? []) command.addOption(flag);
  command.addHelpText('after', examplesText(entry.examples));
  command.action(async () => {
    const options = { ...command.opts(), ...argumentsOf(command), dir: await ownCheckout(folderOf(program)) };
    const handler = await entry.load();
    process.exitCode = (await handler(options as never)) ?? process.exitCode;
  });
}

function examplesText(examples: string[]): string {
  return ['\nExample:', ...examples.map((line) => `  tidemill ${line}`)].join('\n');
}

function argumentsOf(command: Command): Record<string, unknown> {
  const values = command.processedArgs as (string | string[] | undefined)[];
  const entries = command.registeredArguments.map((argument, i): [string, unknown] => {
    const value = values[i];
    // Text need not be quoted.
    if (argument.name() === 'text' && Array.isArray(value))
      return ['text', value.length ? value.join(' ') : undefined];
    return [argument.name(), value];
  });
  return Object.fromEntries(entries);
}

function folderOf(program: Command): string {
  const dir = absolute(program.opts<{ C?: string }>().C ?? '.');
  if (statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return dir;
  throw new Refusal({ cause: `${dir} is not a folder.`, remedy: 'Give -C a folder of the repository.' });
}

function absolute(dir: string): string {
  try {
    return path.resolve(dir);
  } catch {
    throw new Refusal({
      cause: 'The current folder has been deleted.',
      remedy: 'Go to the repository with `cd`.',
    });
  }
}
