import { defineSearchAttributeKey } from '@temporalio/common';
import { upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';

export const REPOSITORY = defineSearchAttributeKey('TidemillRepository', 'KEYWORD');
export const STORY = defineSearchAttributeKey('TidemillStory', 'KEYWORD');
const STATE = defineSearchAttributeKey('TidemillState', 'KEYWORD');
const NEEDS_PERSON = defineSearchAttributeKey('TidemillNeedsPerson', 'BOOL');

/** Only for a cluster that has our attributes: on any other, the upsert would stall the workflow. */
export function setStateAttributes(state: string, needsPerson: boolean): void {
  const current = workflowInfo().typedSearchAttributes;
  if (current.get(STATE) === state && current.get(NEEDS_PERSON) === needsPerson) return;
  upsertSearchAttributes([
    { key: STATE, value: state },
    { key: NEEDS_PERSON, value: needsPerson },
  ]);
}
