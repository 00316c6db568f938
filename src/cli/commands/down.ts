import { existsSync } from 'node:fs';
import { count } from '../../domain/text.ts';
import { takeDown, type TakenDown } from '../../services/down.ts';
import { homePath, openHome } from '../../services/home.ts';
import { print } from '../output.ts';

export async function down(): Promise<number> {
  const ended = existsSync(homePath()) ? await takeDown(await openHome()) : { workers: 0, server: false };
  print(describe(ended));
  return 0;
}

function describe({ workers, server }: TakenDown): string {
  const services = [workers > 0 && count(workers, 'worker'), server && 'the Temporal server'].filter(Boolean);
  if (services.length === 0) return 'Nothing is running.';
  return `Ended ${services.join(' and ')}. Nothing is running now; \`tidemill run\` takes up any unfinished run.`;
}
