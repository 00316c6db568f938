import { describeContract } from '../contract.ts';

describeContract('gemini', 'GEMINI.md');
