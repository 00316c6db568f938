import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { procTable, psTable } from '../../src/system/process-table.ts';
import { need } from '../support/needs.ts';
import { until } from '../support/until.ts';

const tables = Object.entries({ ps: psTable, ...(process.platform === 'linux' && { '/proc': procTable }) });

test.each(tables)('%s shows descent, group, start and environment, and no zombies', async (_, table) => {
  if (table === psTable) need('ps');
  // `sleep` never collects the child that it inherits from the shell.
  const child = spawn('sh', ['-c', 'sleep 300 & echo $!; exec sleep 300'], {
    env: { PATH: process.env.PATH, MARK: 'a-mark' },
    detached: true,
  });
  const grandchild = Number(await once(child.stdout, 'data'));
  try {
    const entry = table.list().find(({ pid }) => pid === grandchild)!;
    expect(entry).toMatchObject({
      parent: child.pid,
      group: child.pid,
      started: table.find(grandchild)!.started,
    });
    expect(entry.started).toBeGreaterThanOrEqual(table.find(process.pid)!.started);
    await until(() =>
      table.list().some((e) => e.pid === grandchild && e.environment().includes('MARK=a-mark')),
    );
    process.kill(grandchild, 'SIGKILL');
    await until(() => !table.find(grandchild));
  } finally {
    process.kill(-child.pid!, 'SIGKILL');
  }
});
