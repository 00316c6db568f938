export { merge } from './merge.ts';
export { run } from './run.ts';
export { story } from './story.ts';
export { wave } from './wave.ts';
