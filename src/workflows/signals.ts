import { defineSignal } from '@temporalio/workflow';
import type { SignalName } from '../domain/user-signals.ts';
import type { ChildReports, Instruction } from '../domain/workflow-messages.ts';

export const reportSignal = defineSignal<[ChildReports]>('report');
export const instructionSignal = defineSignal<[Instruction]>('instruction');

export const INTERNAL = 'Internal to Tidemill. Do not send it by hand.';

/** Shown beside each signal in the Web UI. */
export const SIGNAL_DESCRIPTIONS: Record<SignalName, string> = {
  answer: 'Answers an ask: {"ask": "ID", "text": "…"}',
  approve: 'Approves an ask: {"ask": "ID"}',
  reject: 'Rejects an ask, and may say why: {"ask": "ID", "text": "…"}',
  guide: 'Tells a story\'s next agent call something: {"story": "ID", "text": "…", "now": false}',
  retry: 'Gives a story fresh attempts and reads its text again: {"story": "ID"}',
  skip: 'Drops a story, which blocks its dependants: {"story": "ID"}',
  revise: 'Changes a landed story, starting from its work: {"story": "ID", "text": "…"}',
  takeover: 'Sent by `tidemill takeover`, which also gives you the folder.',
  handback: 'Sent by `tidemill handback`, which also saves the folder.',
  refresh: 'Takes new stories from the backlog, and the new text of those that have not started. No payload.',
  pause: 'Starts nothing new until resumed. No payload.',
  resume: 'Goes on after a pause. No payload.',
  stop: 'Ends the run once running steps have ended, or with {"now": true} at once. Work is saved.',
};
