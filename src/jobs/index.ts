export { buildJob } from './build-job.ts';
export { endJobs, interruptJobs } from './end-jobs.ts';
export { readLog } from './read-log.ts';
export { runJob } from './run-job.ts';
