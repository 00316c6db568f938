export { type Choice, loadChosenBacklog } from './choose.ts';
export { findBacklogs, findBacklogsNear } from './find.ts';
export { FORMAT_NAMES, OWN_FORMAT } from './formats/index.ts';
export { loadBacklog } from './load.ts';
export { renderBacklog, storyFromProposal } from './render.ts';
export { closeOnAccept, tickable, tickStory } from './tick.ts';
