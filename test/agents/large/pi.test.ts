import { describeContract } from '../contract.ts';

describeContract('pi', 'AGENTS.md');
