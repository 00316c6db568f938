import { describeEvidence } from '../cases/evidence.ts';
import { RUNNERS } from '../cases/runners.ts';

describeEvidence(RUNNERS.go);
