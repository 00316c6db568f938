import { describeEvidence } from '../cases/evidence.ts';
import { RUNNERS } from '../cases/runners.ts';

// Their source reads as node:test's does, so these are the changes that depend on the runner.
const BY_RUNNER = /is skipped|disarms|never collected|Check selects no|row leaves|renamed/;

describeEvidence(RUNNERS.jest, BY_RUNNER);
describeEvidence(RUNNERS.vitest, BY_RUNNER);
