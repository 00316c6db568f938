// What holds for every forge.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Refusal } from '../../src/domain/refusal.ts';
import { openForge, openForgeTracker } from '../../src/forges/open-forge.ts';
import { FORGE_TOKEN_VARIABLES } from '../../src/forges/tokens.ts';
import type { Forge, MergeRequest } from '../../src/forges/types.ts';
import type { HostedRepository } from '../support/hosted-repository.ts';
import { until } from '../support/until.ts';

/** Gives a way to open Tidemill's clients on a repository, as the bot. */
export function useClients() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'tidemill-forges-'));
  afterEach(() => fs.rmSync(home, { recursive: true, force: true }));
  return <Hosted extends Pick<HostedRepository, 'env' | 'location'>>(hosted: Hosted, label = 'tidemill') => {
    for (const name of FORGE_TOKEN_VARIABLES) delete process.env[name];
    Object.assign(process.env, hosted.env);
    return {
      hosted,
      forge: openForge(hosted.location, home),
      tracker: openForgeTracker(hosted.location, label, home),
    };
  };
}

/** From the branch `tidemill/work`, one commit ahead of `main`. */
export async function openPull(hosted: HostedRepository, forge: Forge) {
  const base = await hosted.commit('main', { 'a.txt': 'one\n' });
  const head = await hosted.commit('tidemill/work', { 'a.txt': 'one\ntwo\nthree\n' });
  const pull = await forge.openPullRequest({
    title: 'Work',
    body: 'Text',
    branch: 'tidemill/work',
    base: 'main',
  });
  return { base, head, pull, number: pull.number };
}

/** A forge needs a moment to work out whether it can merge. */
export function settledMerge(forge: Forge, number: number, request: MergeRequest) {
  return until('an answer to the merge', async () => {
    const response = await forge.merge(number, request);
    return response.kind === 'outdated' ? undefined : response;
  });
}

export function describeForgeContract(newRepository: () => Promise<HostedRepository>) {
  const connect = useClients();
  const start = async (label?: string) => connect(await newRepository(), label);

  describe('issues', () => {
    test('are the open ones with the label, oldest first, with who gave it last', async () => {
      const { hosted, forge, tracker } = await start();
      await hosted.label((await openPull(hosted, forge)).number);
      const first = await hosted.issue('First', 'Its body', 'stranger');
      const [second, closed] = [await hosted.issue('Second'), await hosted.issue('Closed')];
      await hosted.issue('Not ours');
      for (const number of [second, closed, first]) await hosted.label(number);
      await hosted.close(closed);
      await tracker.issues();
      await hosted.unlabel(first);
      await hosted.label(first, 'tidemill', 'writer');
      await hosted.label(first, 'priority/high');

      const issues = await tracker.issues();
      expect(issues).toMatchObject([
        {
          id: '2',
          title: 'First',
          body: 'Its body',
          author: 'stranger',
          labelled: { by: 'writer' },
          priority: 2,
        },
        { id: '3', body: '', labelled: { by: 'owner' }, blockers: [], children: [] },
      ]);
      expect(Math.abs(issues[0]!.labelled!.at - Date.now())).toBeLessThan(600_000);
      expect(issues[1]).not.toHaveProperty('priority');
      expect(tracker.reference('2')).toBe('#2');
    });

    test('are none if the label does not exist, until `create` makes it', async () => {
      const { hosted, tracker } = await start('for agents');
      await hosted.issue('Not ours');
      expect(await tracker.issues()).toEqual([]);
      expect(await tracker.create({ title: 'Ours', body: 'Text', blockers: ['1'] })).toBe('2');
      await tracker.create({ title: 'é'.repeat(300), body: `Start${'x'.repeat(70_000)}`, blockers: [] });
      const [ours, long] = await tracker.issues();
      expect(ours).toMatchObject({ title: 'Ours', author: 'bot', labelled: { by: 'bot' }, blockers: ['1'] });
      expect(long!.title).toMatch(/^é+…$/);
      expect(long!.body).toMatch(/^Startx+…\n/);
    });

    test('are blocked only by open issues, and can be closed twice', async () => {
      const { hosted, tracker } = await start();
      const [blocker, blocked] = [await hosted.issue('Blocker'), await hosted.issue('Blocked')];
      await hosted.label(blocker);
      await hosted.label(blocked);
      await hosted.block(blocked, blocker);
      expect((await tracker.issues()).map(({ blockers }) => blockers)).toEqual([[], ['1']]);
      await tracker.close('1');
      await tracker.close('1');
      expect(await tracker.issues()).toMatchObject([{ id: '2', blockers: [] }]);
    });

    test.each(['title', 'body'])('have changed no earlier than the last edit of the %s', async (field) => {
      const { hosted, tracker } = await start();
      await hosted.label(await hosted.issue('Title', 'Body', 'stranger'));
      const [{ labelled }] = await tracker.issues();
      await until('the next second', () => Date.now() >= labelled!.at + 1000);
      await hosted.call('PATCH', 'issues/1', { [field]: 'Edited' }, 'stranger');
      expect((await tracker.issues())[0]!.changedAt).toBeGreaterThan(labelled!.at);
    });

    test('have comments, each of which gives a new version', async () => {
      const { hosted, tracker } = await start();
      await hosted.label(await hosted.issue('One'));
      const [before] = await tracker.issues();
      await tracker.comment('1', 'Ours');
      await hosted.comment(1, 'Theirs', 'stranger');
      expect((await tracker.issues())[0]!.version).not.toBe(before!.version);
      await tracker.editComment('1', (await tracker.comments('1'))[0]!.id, 'Edited');
      expect(await tracker.comments('1')).toMatchObject([
        { author: 'bot', body: 'Edited' },
        { author: 'stranger', body: 'Theirs' },
      ]);
    });

    test('are read beyond the first page, as are their comments and events', async () => {
      const { hosted, tracker } = await start();
      const numbers = Array.from({ length: 22 }, (_, index) => index + 1);
      for (const number of numbers) {
        await hosted.issue(`Issue ${number}`);
        await hosted.comment(1, String(number));
      }
      for (const number of numbers) await hosted.label(number);
      expect((await tracker.issues()).map(({ id, labelled }) => [id, labelled?.by])).toEqual(
        numbers.map((number) => [String(number), 'owner']),
      );
      expect((await tracker.comments('1')).map(({ body }) => Number(body))).toEqual(numbers);
    });
  });

  describe('accounts', () => {
    test('can write only if the repository lets them', async () => {
      const { forge } = await start();
      expect(await forge.ownLogin()).toBe('bot');
      const logins = ['owner', 'writer', 'bot', 'stranger', 'nobody', 'review[bot]', ''];
      const answers = await Promise.all(logins.map((login) => forge.canWrite(login)));
      expect(logins.filter((_, index) => answers[index])).toEqual(['owner', 'writer', 'bot']);
    });

    test('a wrong token is refused by the name of its variable', async () => {
      const { hosted, forge } = await start();
      const [variable] = Object.keys(hosted.env);
      process.env[variable!] = 'wrong-secret';
      const error = await forge.ownLogin().catch((thrown) => thrown);
      expect(error).toBeInstanceOf(Refusal);
      expect(error.message).toContain(variable);
      expect(error.message).not.toContain('wrong-secret');
    });
  });

  describe('pull requests', () => {
    test('are found by their branch, in any state, and follow it', async () => {
      const { hosted, forge } = await start();
      const { base, head, pull, number } = await openPull(hosted, forge);
      expect(pull).toEqual({
        number,
        url: expect.stringMatching(/^http/),
        state: 'open',
        head,
        base: 'main',
        isDraft: false,
      });
      await hosted.commit('main-too', { 'b.txt': 'b' });
      await forge.openPullRequest({ title: 'Other', body: '', branch: 'main-too', base: 'main' });
      expect(await forge.findPullRequest('tidemill/work')).toEqual(pull);
      expect(await forge.findPullRequest('tidemill/wor')).toBeUndefined();
      expect(await forge.branchHead('main')).toBe(base);
      await expect(forge.branchHead('mai')).rejects.toThrow(Refusal);

      const draft = { title: 'Again', body: '', branch: 'tidemill/work', base: 'main' };
      await expect(forge.openPullRequest(draft)).rejects.toThrow(/already exists/);
      const next = await hosted.commit('tidemill/work', { 'c.txt': 'c' });
      expect(await forge.branchHead('tidemill/work')).toBe(next);
      await until('the new head', async () => (await forge.pullRequest(number)).head === next);

      await forge.editPullRequest(number, { title: 'Renamed', body: 'New text' });
      await forge.closePullRequest(number);
      expect((await hosted.pulls())[0]).toMatchObject({ title: 'Renamed', body: 'New text' });
      expect(await forge.findPullRequest('tidemill/work')).toMatchObject({ number, state: 'closed' });
      const again = await forge.openPullRequest(draft);
      expect(await forge.findPullRequest('tidemill/work')).toMatchObject({
        number: again.number,
        state: 'open',
      });
    });

    test('have the latest result of each status on the very commit, and none for silence', async () => {
      const { hosted, forge } = await start();
      const { base, head } = await openPull(hosted, forge);
      await hosted.ci(base, 'failure');
      expect(await forge.ciResults(head)).toEqual([]);
      await hosted.ci(head, 'failure', 'Flaky', 'a');
      await hosted.ci(head, 'success', 'Fine', 'a');
      await hosted.ci(head, 'error', 'Broken', 'b');
      await hosted.ci(head, 'pending', '', 'c');
      const results = (await forge.ciResults(head)).sort((a, b) => a.name.localeCompare(b.name));
      expect(results).toEqual([
        { name: 'a', state: 'green', summary: 'Fine' },
        { name: 'b', state: 'red', summary: 'Broken' },
        { name: 'c', state: 'pending', summary: '' },
      ]);
      expect(await forge.ciLog(results[1]!)).toBeUndefined();
      for (let i = 0; i < 20; i++) await hosted.ci(head, 'success', '', `more ${i}`);
      expect(await forge.ciResults(head)).toHaveLength(23);
    });

    test('have their submitted reviews, with our replies in the same thread', async () => {
      const { hosted, forge } = await start();
      const { head, number } = await openPull(hosted, forge);
      const comments = [{ path: 'a.txt', line: 2, body: 'Why two?' }];
      const first = await hosted.review(number, { verdict: 'request-changes', body: 'One thing', comments });
      await hosted.review(number, { verdict: 'comment', user: 'stranger' });
      await hosted.review(number, { verdict: 'approve', user: 'owner' });
      const reviews = await forge.reviews(number);
      expect(reviews).toMatchObject([
        {
          id: String(first),
          author: 'writer',
          verdict: 'changes-requested',
          commit: head,
          body: 'One thing',
        },
        { author: 'stranger', verdict: 'commented', comments: [] },
        { author: 'owner', verdict: 'approved', commit: head },
      ]);
      const [asked] = reviews[0]!.comments;
      expect(asked).toMatchObject({
        ...comments[0],
        author: 'writer',
        hunk: expect.stringContaining('+two'),
      });

      const lineComments = async () => (await forge.reviews(number)).flatMap((review) => review.comments);
      await forge.reply(number, asked!, 'Because');
      await forge.reply(number, (await lineComments())[1]!, 'And so');
      expect(await lineComments()).toMatchObject(
        [
          ['writer', 'Why two?'],
          ['bot', 'Because'],
          ['bot', 'And so'],
        ].map(([author, body]) => ({ author, body, thread: asked!.thread })),
      );

      await hosted.review(number, { verdict: 'pending', comments, user: 'bot' });
      await hosted.dismiss(number, first);
      expect((await forge.reviews(number)).map(({ verdict }) => verdict)).toEqual([
        'dismissed',
        'commented',
        'approved',
        'commented',
        'commented',
      ]);
    });

    test('can be answered on a line that is gone', async () => {
      const { hosted, forge } = await start();
      const { number } = await openPull(hosted, forge);
      await hosted.review(number, {
        verdict: 'comment',
        comments: [{ path: 'a.txt', line: 3, body: 'Drop it' }],
      });
      const next = await hosted.commit('tidemill/work', { 'a.txt': 'one\n', 'b.txt': 'b\n' });
      await until('the new head', async () => (await hosted.pulls())[0].head.sha === next);
      await forge.reply(number, (await forge.reviews(number))[0]!.comments[0]!, 'Dropped');
      expect((await forge.reviews(number))[1]!.comments).toMatchObject([{ body: 'Dropped' }]);
    });

    test.each(['merge', 'rebase', 'squash'] as const)('merge only the given head, by %s', async (method) => {
      const { hosted, forge } = await start();
      const { base, head, number } = await openPull(hosted, forge);
      await hosted.allowMerges(method);
      await until('it to be mergeable', async () => (await hosted.call('GET', `pulls/${number}`)).mergeable);
      expect(await forge.merge(number, { head: base, isAhead: true })).toEqual({ kind: 'outdated' });
      const merged = { kind: 'merged', isPinned: false };
      expect(await settledMerge(forge, number, { head, isAhead: true })).toEqual(merged);
      const mergeCommit = await forge.branchHead('main');
      expect(mergeCommit).not.toBe(base);
      expect(await forge.pullRequest(number)).toMatchObject({ state: 'merged', head, mergeCommit });
      expect(await forge.findPullRequest('tidemill/work')).toMatchObject({ state: 'merged', mergeCommit });
      expect(await forge.merge(number, { head, isAhead: true })).toEqual(merged);
      expect(await forge.branchHead('main')).toBe(mergeCommit);
    });

    test('are refused by a rule of the repository, and outdated by a conflict', async () => {
      const { hosted, forge } = await start();
      const { head, number } = await openPull(hosted, forge);
      await hosted.requireApproval();
      const request = { head, isAhead: false };
      expect(await settledMerge(forge, number, request)).toEqual({
        kind: 'refused',
        reason: expect.stringMatching(/approv/i),
      });
      await hosted.review(number, { verdict: 'approve' });
      await hosted.commit('main', { 'a.txt': 'other\n' });
      expect(await forge.merge(number, request)).toEqual({ kind: 'outdated' });
      await hosted.close(number);
      expect(await forge.merge(number, request)).toMatchObject({ kind: 'refused' });
    });
  });
}
