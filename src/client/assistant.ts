// Whether this process acts for a person's assistant. It is asked where a decision is made, so no caller can forget it.
import { Refusal } from '../domain/refusal.ts';

let assistant: { mayApprove: boolean } | undefined;

/** Holds for the rest of the process. */
export function actAsAssistant(rights: { mayApprove: boolean }): void {
  assistant = rights;
}

export function isAssistant(): boolean {
  return assistant !== undefined;
}

export function mayApprove(): boolean {
  return assistant?.mayApprove ?? true;
}

/** `command` is what the person can type instead. */
export function needsPerson(cause: string, command: string): Refusal {
  return new Refusal({
    cause,
    remedy: `That is for the person to decide, with \`${command}\`. Only \`tidemill mcp --allow-approve\` leaves it to an assistant.`,
  });
}
