import type { Project } from './project.ts';
import { until } from './until.ts';

/** `tidemill run --json` through a pipe. Reading its lines costs far less than asking `status` again and again. */
export function attach(project: Project, ...args: string[]) {
  const command = project.start('run', '--json', ...args);
  let said = '';
  let closed = false;
  command.stderr.on('data', (chunk) => (said += chunk));
  void command.then(() => (closed = true));
  const known = new Set<string>();

  const find = <T>(what: string, look: () => T) =>
    until(what, () => {
      const found = look();
      if (!found && closed) throw new Error(`The run ended without ${what}:\n${said}`);
      return found;
    });
  return {
    says: (pattern: RegExp) => find(`saying ${pattern}`, () => pattern.exec(said)),

    /** Waits for the next ask of a kind, and gives its id. */
    async ask(kind: string) {
      const heading = kind === 'action' ? /^Action (\S+) /gm : new RegExp(`^Ask (\\S+) \\(${kind}\\)`, 'gm');
      const id = await find(`an ask (${kind})`, () =>
        [...said.matchAll(heading)].map(([, each]) => each).find((each) => !known.has(each)),
      );
      known.add(id);
      return id;
    },

    /** Gives the final status. */
    async ends(exitCode = 0) {
      const result = await command;
      if (result.exitCode !== exitCode)
        throw new Error(`The run exited ${result.exitCode}, not ${exitCode}:\n${said}`);
      return JSON.parse(result.stdout);
    },

    /** As a closed terminal does. */
    async leave() {
      command.kill('SIGHUP');
      await command;
    },
  };
}
