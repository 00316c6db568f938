import { takeDown, type TakenDown } from '../../client/down.ts';
import { count } from '../../domain/text.ts';
import { print } from '../output.ts';

export async function downCommand(): Promise<void> {
  print(describe(await takeDown()));
}

function describe({ workers, server }: TakenDown): string {
  const services = [workers > 0 && count(workers, 'worker'), server && 'the Temporal server'].filter(Boolean);
  if (services.length === 0) return 'Nothing is running.';
  return `Ended ${services.join(' and ')}. Nothing is running now; \`tidemill run\` takes up any unfinished run.`;
}
