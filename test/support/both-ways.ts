// Runs a test twice: as it is written, and with the sandbox on for the projects and jobs that it makes.
import { need } from './needs.ts';

/** Whether the test that is running has the sandbox on. */
export let isSandboxOn = false;

export function testBothWays(name: string, body: () => Promise<void>) {
  test(name, body);
  testConfined(name, body);
}

export function testConfined(name: string, body: () => Promise<void>) {
  describe('in the sandbox', () => {
    beforeAll(() => void need('bwrap'));
    beforeEach(() => void (isSandboxOn = true));
    afterEach(() => void (isSandboxOn = false));
    test(name, body);
  });
}
