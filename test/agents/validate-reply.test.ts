import fc from 'fast-check';
import { replySchema } from '../../src/agents/reply-schema.ts';
import { answerIn } from '../../src/agents/text-reply.ts';
import { readReply } from '../../src/agents/validate-reply.ts';
import { type ReplyShape, ROLES } from '../../src/domain/agent-reply.ts';

const SHAPES: ReplyShape[] = [...ROLES, 'judge'];
const story = { id: 'S1', title: 'Greet', body: '', criteria: [{ text: 'One' }, { text: 'Two' }] };
const read = (shape: ReplyShape, fields: object) =>
  readReply({ outcome: 'ok', summary: 'Fine', ...fields }, { shape, story });
const met = { met: true, evidence: 'Seen' };

interface Schema {
  type: string | string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  enum?: string[];
}

function nodesOf(schema: Schema): Schema[] {
  return [
    schema,
    ...Object.values(schema.properties ?? {})
      .concat(schema.items ?? [])
      .flatMap(nodesOf),
  ];
}

describe.each(SHAPES)('the schema of %s', (shape) => {
  const schema = replySchema(shape) as Schema;

  test("obeys OpenAI's strict rules, in keywords that every draft has", () => {
    const keywords = [
      'type',
      'description',
      'enum',
      'items',
      'properties',
      'required',
      'additionalProperties',
    ];
    expect(schema.type).toBe('object');
    for (const node of nodesOf(schema)) {
      expect(keywords).toEqual(expect.arrayContaining(Object.keys(node)));
      expect(node.type).toBeDefined();
      if (node.type === 'object')
        expect(node).toMatchObject({ additionalProperties: false, required: Object.keys(node.properties!) });
    }
  });

  test('offers "rejected" only to a judge', () => {
    const judges = ['plan-review', 'qa', 'review', 'judge'].includes(shape);
    expect(schema.properties!.outcome.enum!.includes('rejected')).toBe(judges);
    expect(read(shape, { outcome: 'rejected' }).kind).toBe(judges ? 'replied' : 'no-verdict');
  });
});

test('absent and null lists are empty, and unused fields are ignored', () => {
  expect(read('plan', { paths: null, findings: 'none', colour: 1 })).toEqual(read('plan', {}));
  expect(read('decompose', { stories: [{ id: 'G1', title: 'Go' }] })).toMatchObject({
    reply: {
      paths: [],
      stories: [{ id: 'G1', body: '', dependsOn: [], criteria: [], paths: [], closes: [] }],
    },
  });
});

test.each([
  [[]],
  [[met]],
  [[met, met, met]],
  [[met, { met: true, evidence: ' ' }]],
  [[met, { ...met, met: 'yes' }]],
])('QA cannot pass with the criteria %j', (criteria) =>
  expect(read('qa', { criteria }).kind).toBe('no-verdict'),
);

test('an ok that its details contradict is a rejection', () => {
  const finding = (severity: string) => ({
    findings: [{ severity, file: null, line: null, summary: 'Odd' }],
  });
  expect(read('qa', { criteria: [met, met] })).toMatchObject({ reply: { outcome: 'ok' } });
  expect(read('qa', { criteria: [met, { ...met, met: false }] })).toMatchObject({
    reply: { outcome: 'rejected' },
  });
  expect(read('review', finding('minor'))).toMatchObject({ reply: { outcome: 'ok' } });
  expect(read('review', finding('blocking'))).toMatchObject({ reply: { outcome: 'rejected' } });
});

test('long text is cut, and a list is never cut short', () => {
  expect(JSON.stringify(read('plan', { summary: 'x'.repeat(500_000) })).length).toBeLessThan(25_000);
  expect(read('review', { findings: Array(20_000).fill({ severity: 'minor', summary: 'Odd' }) }).kind).toBe(
    'no-verdict',
  );
});

test('arbitrary JSON is no verdict', () => {
  fc.assert(
    fc.property(
      fc.jsonValue(),
      fc.constantFrom(...SHAPES),
      (value, shape) => readReply(value, { shape, story }).kind === 'no-verdict',
    ),
    { seed: 1 },
  );
});

describe.each(SHAPES)('a question from %s', (shape) => {
  const asked = (fields: object) => read(shape, { outcome: 'question', ...fields });

  test('has options and a recommendation', () => {
    const offer = { options: ['A comma', 'A tab'], recommended: 'A tab' };
    expect(asked(offer)).toMatchObject({ kind: 'replied', reply: offer });
  });

  test.each([{}, { options: null, recommended: null }, { options: 'a or b', recommended: {} }])(
    'stands with %j',
    (fields) => {
      expect(asked(fields)).toMatchObject({ kind: 'replied' });
      expect(asked(fields)).not.toHaveProperty('reply.options');
      expect(asked(fields)).not.toHaveProperty('reply.recommended');
    },
  );
});

describe('a reply in text', () => {
  const reply = { outcome: 'ok', summary: 'Has a } and a {"' };
  const json = JSON.stringify(reply, null, 2);

  test.each([json, `Done {"a": 1}.\n${json}\n`, `Done.\n\`\`\`json\n${json}\n\`\`\`\n`])(
    'is found in %j',
    (message) => {
      expect(answerIn(message, 'Do it.')).toEqual(reply);
    },
  );

  test('is neither a quotation nor an echo of the prompt', () => {
    expect(answerIn(`I will not say ${json}, because it is broken.`, 'Do it.')).toBeUndefined();
    expect(answerIn(json, `Reply like this: ${JSON.stringify(reply)}`)).toBeUndefined();
  });
});
