export { appendStory, type StoryRequest } from './append/index.ts';
export { type Choice, loadChosenBacklog } from './choose.ts';
export type { FileTree } from './file-tree.ts';
export { findBacklogs, findBacklogsNear } from './find.ts';
export { FORMAT_NAMES, OWN_FORMAT } from './formats/index.ts';
export { type BacklogRequest, loadBacklog } from './load.ts';
export { differingStories, mergeBacklogs } from './merge.ts';
export { renderBacklog, storyFromProposal } from './render.ts';
export { closeOnAccept, tickable, tickStory } from './tick.ts';
