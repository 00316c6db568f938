import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { execFileSync } from 'node:child_process';
import { bulletList, paragraph, table } from '../../../src/client/report/blocks.ts';
import { criteriaEvidence } from '../../../src/evidence/verdicts.ts';
import { formatCost, formatDuration, shellWord } from '../../../src/client/report/format-values.ts';
import { renderMarkdown } from '../../../src/client/report/markdown.ts';
import { reportJson } from '../../../src/client/report/report-json.ts';
import { detailBlocks, overviewBlocks } from '../../../src/client/report/report.ts';
import { newStory } from '../../../src/domain/story.ts';
import { ask, call, HOSTILE, proof, START, status, story } from './samples.ts';

const markdownOf = (report) => renderMarkdown([...overviewBlocks(report), ...detailBlocks(report)]);
const toHtml = (markdown) => new MarkdownIt({ html: true }).render(markdown);

function sample(text = 'Plain') {
  const stories = [
    story('S1', { state: 'landed', commit: 'abcdef0123456789', calls: 2, costUsd: 0.5 }),
    story('S2', { state: 'parked', reason: text, dependsOn: ['S1'] }),
  ];
  const decisions = [{ at: START, by: 'ada@laptop', verb: 'reject', ask: 'a-1', about: text, text }];
  const end = { phase: 'finished', exitCode: 1, endedAt: START + 5000, reason: text };
  const asks = [ask('a-2', { kind: 'action', text, choices: { approve: text } })];
  const steps = [
    call('implement', { summary: text }),
    proof('flaky', { flags: [text] }),
    call('qa', { criteria: [{ met: true, evidence: `Seen: ${text}` }] }),
    proof('red', { story: 'S2', rejection: { kind: 'check', summary: text, detail: `\`\`\`\n${text}` } }),
  ];
  const options = { title: text, settings: { steps: ['qa'], checks: [] } };
  const run = status({ ...end, stories, decisions, asks }, options);
  const accounts = stories.map(({ id, commit }) => {
    const own = { story: run.stories.get(id), steps: steps.filter((step) => step.story === id) };
    return { id, title: text, epoch: run.view.epoch, commit, ...own, revisions: [] };
  });
  const revision = { ...accounts[0], id: 'r-1', text, state: 'landed' };
  accounts[0].revisions.push(revision);
  run.deferred.push({ id: 'L-1', summary: text, origin: text });
  return { status: run, steps, accounts, agentLimits: ['claude cannot fly.'], now: START + 9000 };
}

test('a report has the evidence, the decisions, the gates that did not run and the way on', () => {
  const markdown = markdownOf(sample());
  expect(markdown).toContain('| S1 | Plain | landed | 1 |  | $0.50 | abcdef0123 |');
  expect(markdown).toContain('| Plain | met | only read | work | Seen: Plain |');
  expect(markdown).toContain('| ada@laptop | reject a-1 |');
  expect(markdown).toContain('| implement | 1 | unknown | $0.25 |');
  for (const part of ['No checks are set', 'Review was switched off', 'Flaky check', 'cannot fly']) {
    expect(markdown).toContain(part);
  }
  expect(markdown).toMatch(/tidemill approve a-2[^]*tidemill retry S2/);
});

test('a report says how many decisions were not kept', () => {
  const report = sample();
  expect(markdownOf(report)).not.toContain('not kept');
  report.status.view.droppedDecisions = 101;
  expect(markdownOf(report)).toContain('The oldest 101 decisions were not kept.');
  expect(reportJson(report).droppedDecisions).toBe(101);
});

test('text stays text in Markdown', () => {
  const html = toHtml(markdownOf(sample(HOSTILE)));
  expect(html).toContain('onerror');
  expect(html).not.toMatch(/<img|<a |<h1>heading/);
  expect(html).not.toContain('\u001b');
});

test('no text can add an element to Markdown', () => {
  const marks = fc.constantFrom(...'<>[]()`*_-+#|\\!~=&\n 1.a', '    ', '```');
  const tagsOf = (text) => {
    const blocks = [...paragraph(text), ...bulletList([text]), ...table(['A', 'B'], [[text, text]])];
    return toHtml(renderMarkdown(blocks)).match(/<\w+/g);
  };
  const texts = fc.string({ unit: marks, minLength: 1 }).filter((text) => text.trim() !== '');
  const property = fc.property(texts, (text) => expect(tagsOf(text)).toEqual(tagsOf('plain')));
  fc.assert(property, { seed: 1, numRuns: 500, examples: [['1.'], ['1) a'], ['---']] });
});

test('the JSON extends that of status', () => {
  expect(reportJson(sample())).toMatchObject({
    version: 1,
    run: { state: 'finished', branch: 'tidemill/main' },
    stories: [{ id: 'S1', reason: null, criteria: [{ met: true }] }, { criteria: [{ met: null }] }],
    services: { worker: null, server: null },
  });
});

test("a criterion's own check outweighs what QA says", () => {
  const checked = newStory({
    id: 'S1',
    title: '',
    hash: '',
    criteria: [{ text: 'Works', check: 'npm test' }],
  });
  const steps = [call('qa', { criteria: [{ met: true, evidence: 'Looks right' }] }), proof('red')];
  expect(criteriaEvidence(checked, steps)).toMatchObject([{ met: false }]);
});

test('a cost that is not known is never shown as zero', () => {
  expect(formatCost({ calls: 2, costUsd: null })).toBe('unknown');
  expect(formatCost({ calls: 2, costUsd: 1, unpricedCalls: 1 })).toBe('at least $1.00');
});

test('durations use their two largest units', () => {
  expect([59_400, 59_600, 3_725_000].map(formatDuration)).toEqual(['59s', '1m 00s', '1h 02m']);
});

test('a suggested command hands an id to the shell unchanged', () => {
  const ids = ['S1', 'two words', "it's", '$(echo no)', '`echo no`', '*', '~'];
  const printed = execFileSync('sh', ['-c', `printf '%s\\n' ${ids.map(shellWord).join(' ')}`]);
  expect(printed.toString().trimEnd().split('\n')).toEqual(ids);
});

test('the report of a refused run claims neither an empty backlog nor an unlimited budget', () => {
  const run = status({ phase: 'refused', exitCode: 2, reason: 'The base is red.', stories: [] });
  const markdown = markdownOf({ status: run, steps: [], accounts: [], agentLimits: [], now: START });
  expect(markdown).toContain('nothing was started');
  expect(markdown).not.toContain('unlimited');
});
