import { directivesIn } from '../../src/activities/hook-output.ts';

test.each([
  ['nothing', '\n', { prompt: [] }],
  ['plain text', 'Use tabs.\nBe brief.\n', { prompt: ['Use tabs.\nBe brief.'] }],
  ['JSON among other lines', 'Scanning…\n{"prompt":"A"}\n{"ask":"B?"}\n', { prompt: ['A'], ask: 'B?' }],
  ['JSON over several lines', '{\n  "ask": "B?"\n}\n', { prompt: [], ask: 'B?' }],
  ['JSON of another kind', '{"open":3}\n', { prompt: ['{"open":3}'] }],
])('a hook that prints %s', (_, output, said) => {
  expect(directivesIn(output)).toEqual(said);
});
