// What task-harbor keeps beside its BACKLOG.md, by story id.
import type { Story } from '../../domain/story.ts';
import type { Notes, Source } from '../reader-types.ts';
import { riskOf } from '../status-words.ts';
import { parseJsonTree } from '../syntax/json.ts';
import { describeNode, field, itemsIn, type Node, textIn, textsIn } from '../syntax/json-yaml-nodes.ts';
import { withChecks } from '../syntax/label-values.ts';

export async function applyContracts(stories: Story[], source: Source, notes: Notes): Promise<void> {
  const file = source.beside('.manager/contracts.json');
  const text = await source.read(file);
  if (!text?.trim()) return;
  const root = parseJsonTree(text, file);
  const contracts = (field(root, 'contracts', 'stories', 'tasks') ?? root).fields;
  for (const story of stories) {
    const contract = contracts?.get(story.id);
    if (contract) applyContract(story, contract, notes);
  }
}

function applyContract(story: Story, contract: Node, notes: Notes): void {
  const risk = textIn(contract, 'risk');
  if (risk) story.risk = riskOf(risk, story.lines[0], notes);
  story.paths = story.paths.concat(textsIn(contract, 'allowed_paths'));
  story.reproduce = story.reproduce.concat(textsIn(contract, 'reproduction_commands'));

  const checks = field(contract, 'acceptance_checks');
  story.criteria = story.criteria.map(({ text, check }, index) =>
    withChecks(text, [...(check ? [check] : []), ...textsIn(checks, `AC-${index + 1}`)]),
  );
  for (const key of checks?.fields?.keys() ?? [])
    if (!story.criteria[Number(/\d+$/.exec(key)?.[0]) - 1])
      notes.warn(
        story.lines[0],
        `${story.id} has no criterion ${key}, so its contract's check will not run.`,
      );

  const questions = numbered(contract, 'questions');
  const answers = numbered(contract, 'answers');
  story.questions = [...questions].flatMap(([key, question]) => (answers.get(key) ? [] : question));
  const settled = [...questions].flatMap(([key, question]) =>
    answers.get(key) ? `**${question}**\n${answers.get(key) ?? ''}` : [],
  );
  const limits = describeNode(contract, 'description', 'out_of_scope', 'constraints');
  story.body = [story.body, limits, ...settled].filter(Boolean).join('\n\n');
}

/** Texts by `Q-1`, `Q-2` and so on, whether they are keyed so or merely listed. */
function numbered(contract: Node, name: string): Map<string, string> {
  const listed = itemsIn(contract, name).map((node, index) => [`Q-${index + 1}`, node] as const);
  return new Map(
    [...(field(contract, name)?.fields ?? listed)].map(([key, node]) => [
      key.toUpperCase(),
      node.text?.trim() ?? textIn(node, 'text', 'answer', 'question'),
    ]),
  );
}
