import { createInterface } from 'node:readline';
import { isScreen } from './output.ts';

/** Whether a person is there to be asked. */
export function isInteractive(): boolean {
  return process.stdin.isTTY && isScreen(process.stderr);
}

/** One line from the terminal, or undefined after Ctrl-C or Ctrl-D. */
export function prompt(question: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.once('close', () => resolve(undefined));
    terminal.question(question, (line) => {
      resolve(line.trim());
      terminal.close();
    });
  });
}
