import { describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { outputsOf, stateOf, statusText } from '../support/wire.js';
import { serve } from './release-2/app.js';
import { readFixture } from './support/fixture.js';
import { testReading } from './support/reading-tests.js';
import { testShopTasks } from './support/shop-tests.js';
import {
  answer,
  cancel,
  retry,
  testEndings,
  testNothingIsLeft,
  Upgraded,
} from './support/upgraded.js';

const yes = answer('yes');
const signal = (topic, data, id?) => (app, name) =>
  app.callers.signal(app.id(name), topic, data, id);
const vote = (token) => (app, name) => app.callers.vote(app.id(name), token);
const undo = (app, name) => app.callers.admin('POST', `tasks/${app.id(name)}/undo`);
/** Waits for an effect of today's code. */
const after = (effect) => (app, name) =>
  until(() => app.effects(name).some((one) => one.name === effect));
/** Checks that a task is still as release 2 showed it to operators. */
const unmoved = async (app, name) => {
  const { reply } = app.seen.views.find(({ path }) => path.endsWith(`tasks/${app.id(name)}`));
  expect(await app.task(name)).toMatchObject(reply);
};

describe("release 2's fixture", () => {
  const dump = readFixture(2, 'dump.sql');
  const found = (pattern): string[] => [
    ...new Set([...dump.matchAll(pattern)].map(([, word]) => word)),
  ];

  test('has every kind of entry that release 2 wrote', () => {
    const kinds = `accepted answered artifact claimed delegated ended expired interrupted labeled
      opened owed passed patched paused progress raced resolved retried step suspended undoing undone
      unused used waiting withdrawn`;
    expect(found(/^INSERT INTO release_2\.event .*?'\{"kind":"(\w+)"/gm).toSorted()).toEqual(
      kinds.split(/\s+/),
    );
  });

  test('has rows in every table that release 2 wrote', () => {
    const tables = `approval audit credential delivery event inbox job_common label push_config
      rate_start receipt replica task task_count`;
    expect(found(/^INSERT INTO release_2\.(\w+)/gm)).toEqual(
      expect.arrayContaining(tables.split(/\s+/)),
    );
  });

  test('has secrets that were stored with a key, and without one', () => {
    expect(found(/\b((?:clear|sealed) (?:key|1\.0|0\.3))/g).toSorted()).toEqual([
      'clear 0.3',
      'clear 1.0',
      'clear key',
    ]);
  });
});

describeOnPostgres('a database that release 2 left', () => {
  testReading(2, serve);

  describe('once a replica works on it', () => {
    const app = new Upgraded(2, serve);
    const finished = testShopTasks(app);
    const finishes = (rows) => finished.push(...testEndings(app, rows));
    const resumed = ['a:old', 'b:new', 'c:new'];

    test('knows which key its secrets need', async () => {
      const { encryption } = await app.callers.admin('GET', 'stats');
      expect(encryption.keys).toMatchObject([{ position: 0, inUse: true }]);
    });

    describe('with steps and questions', () => {
      const unchecked = ['quote:old', 'unchecked', 'large', 'yes'];
      const checked = (size) => ['quote:old', 'check:old', size, 'yes'];
      const picked = ['large', 'ada', 'pack:new'];
      const request = ['remembers', { from: 'mail' }, 'application/json'];
      const isRefused = (_, name) =>
        app.until(name, (task) => /not accepted/.test(statusText(task)));
      finishes([
        ['handedOver', [], resumed, ['b', 'c']],
        ['recovered', [yes], ['a:old', 'b:old', 'yes'], []],
        ['remembered', [yes], [404, 'call:old', 'yes', ...request], []],
        ['nested', [yes], ['pack:old', 'weigh:old', 'yes', 'send:new'], ['send']],
        ['failedInside', [retry], ['Declined.', 'transfer:new'], ['transfer', 'wire']],
        ['refusedAnswer', [isRefused, answer('large')], picked, ['pack']],
        ['uncheckedAnswer', [isRefused, answer('large')], picked, ['pack']],
        ['operatorAnswered', [yes], checked('small'), []],
        ['beforePatch', [answer('large'), yes], unchecked, []],
        ['patchRefused', [yes], unchecked, []],
        ['patchTaken', [answer('large'), yes], checked('large'), []],
        ['acme', [yes], ['count:old', 'yes', 'acme'], []],
        ['globex', [yes], ['count:old', 'yes', 'globex'], []],
      ]);

      test('keeps labels and files, and counts usage once', async () => {
        const { labels, usage, artifacts } = await app.ended('acme');
        expect(labels).toEqual({ invoice: 'R-1', year: '2026' });
        expect(usage).toMatchObject({ inputTokens: 7, outputTokens: 3 });
        expect(artifacts).toMatchObject([{ name: 'scan', parts: [{ raw: 'AP8=' }] }, {}]);
      });

      test("keeps a task from its caller's namesake in another tenant", async () => {
        await expect(app.wire('globex').get(app.id('acme'))).rejects.toMatchObject({
          code: -32001,
        });
      });
    });

    describe('with timers, signals and races', () => {
      const parcel = (number, id?) => signal('parcel', number, id);
      const late = (file) => ['late', 'nothing', file, 'yes'];
      const paid = (file) => ['paid', 100, file, 'yes'];
      finishes([
        ['asleep', [], ['before:old', 'after:new'], ['after']],
        ['asleepLong', [unmoved, cancel], 'CANCELED', []],
        ['earlySignal', [yes], [1, 'yes', 2], []],
        ['takenSignal', [parcel(1, 'parcel-1'), parcel(2), yes], [1, 'yes', 2], []],
        ['passedSignal', [parcel(1), parcel(2), yes], [1, 'yes', 2], []],
        ['signalDeadline', [], 'FAILED', []],
        ['raceOpen', [unmoved, signal('paid', 100), yes], paid('file:new'), ['file']],
        ['raceDue', [yes], late('file:new'), ['file']],
        ['raceBothReady', [yes], paid('file:new'), ['file']],
        ['raceWon', [yes], paid('file:old'), []],
        ['raceLost', [yes], late('file:old'), []],
      ]);
    });

    describe('with approvals', () => {
      const approved = (...voters) => [true, ...voters, 'pay:new', 'yes'];
      const notices = ['notify:reminder', 'notify:escalated'];
      const isOpen = (_, name) => app.until(name, (task) => stateOf(task) === 'AUTH_REQUIRED');
      const votesInVain = async (_, name) => {
        expect(await vote('maria@acme')(app, name)).toMatchObject({ state: 'open' });
        await expect(vote('omar@globex')(app, name)).rejects.toThrow(': 404');
      };
      finishes([
        ['halfVoted', [votesInVain, vote('omar@acme'), yes], approved('maria', 'omar'), ['pay']],
        ['fullyVoted', [yes], approved('maria', 'omar'), ['pay']],
        ['overridden', [yes], [true, 'operator', 'pay:old', 'yes'], []],
        [
          'escalating',
          [after('notify:escalated'), vote('cfo@acme'), yes],
          approved('cfo'),
          [...notices, 'pay'],
        ],
        ['approvalDeadline', [], 'FAILED', []],
        ['approvalWithdrawn', [], 'CANCELED', []],
        ['approvalExpired', [], 'FAILED', []],
        ['guarded', [isOpen, vote('maria@acme')], ['only:new'], ['only']],
        ['declined', [], 'REJECTED', []],
      ]);

      test.each(['signalDeadline', 'approvalDeadline'])('fails %s for its expiry', async (name) => {
        expect((await app.ended(name)).error.name).toBe('SuspensionExpiredError');
      });
    });

    describe('with children and remote tasks', () => {
      const slept = ['before:old', 'after:new'];
      const picked = ['large', 'ada', 'pack:new'];
      const ordered = (age) => ['quote:old', 'large', `reserve:${age}`, 'red', `pay:${age}`];
      const approvesChild = (_, name) => vote('maria@acme')(app, `${name}/child`);
      finishes([
        ['parent', [], ['before:old', 'only:old', ...slept, ...resumed], []],
        ['parent/done', [], ['only:old'], []],
        ['parent/asleep', [], slept, ['after']],
        ['parent/cut', [], resumed, ['b', 'c']],
        ['childQuestion', [answer('large')], ['before:old', ...picked], []],
        ['childQuestion/child', [], picked, ['pack']],
        ['childApproval', [unmoved, approvesChild], ['before:old', 'only:new'], []],
        ['childApproval/child', [], ['only:new'], ['only']],
        ['childStream', [], 'COMPLETED', []],
        ['childStream/child', [], 'COMPLETED', []],
        ['childCanceled', [], ['before:old', 'canceled'], []],
        ['childCanceled/child', [], 'CANCELED', []],
        ['outrun', [yes], ['stopped', 'yes'], []],
        ['outrun/child', [], 'CANCELED', []],
        ['remoteQuestion', [answer('large'), answer('red')], ordered('new'), []],
        ['remoteQuestionChild', [], ordered('new'), ['reserve', 'pay']],
        ['remoteEnded', [], ordered('old'), []],
        ['remoteEndedChild', [], ordered('old'), []],
        ['remoteLost', [], ['stopped'], []],
        ['remoteLostChild', [], 'CANCELED', []],
      ]);

      test("relays a child's stream that was cut off, with no word twice", async () => {
        const [relayed, { did }] = outputsOf(await app.ended('childStream'));
        expect(relayed).toMatch(/^Title old\s*one two three$/);
        expect(did).toEqual(['before:old', relayed]);
      });
    });

    describe('with transactions and undos', () => {
      const all = ['undo(ship:old)', 'undo(book:old)', 'undo(hold:old)'];
      finishes([
        ['receiptOnly', [], ['post:old', 'mail:new'], ['mail']],
        ['rolledBack', [retry], ['post:new', 'mail:new'], ['post', 'mail']],
        ['undoDropped', [signal('checked', 'ok')], ['hold:old', 'book:old', 'ship:old', 'ok'], []],
        ['undoOwed', [unmoved, cancel], 'CANCELED', all],
        ['undoDue', [], 'CANCELED', all],
        ['undoCutOff', [], 'CANCELED', ['undo(hold:old)']],
        ['undoFailed', [unmoved, undo], 'CANCELED', ['undo(ship:old)']],
        ['undone', [], 'CANCELED', []],
        ['crashedToRetry', [unmoved, retry], ['hold:old', 'charge:new'], ['charge']],
        ['crashedToUndo', [unmoved, undo], 'FAILED', ['undo(hold:old)']],
      ]);

      test.each(['undoOwed', 'undoDue', 'undoCutOff', 'undoFailed', 'undone', 'crashedToUndo'])(
        'leaves %s undone, and gave its undos the keys of their steps',
        async (name) => {
          expect((await app.ended(name)).undo).toBe('done');
          for (const { name: effect, idempotencyKey } of app.effects(name)) {
            const steps = app.effects(name, app.seen.steps);
            const step = steps.find((one) => effect === `undo(${one.name}:old)`);
            expect(idempotencyKey).toBe(step.idempotencyKey);
          }
        },
      );

      test("has written each of the app's own rows exactly once", async () => {
        const client = new pg.Client(databaseUrl);
        await client.connect();
        const { rows } = await client
          .query(
            `SELECT task, array_agg(note ORDER BY id) AS notes FROM ${app.schema}_app.ledger GROUP BY 1`,
          )
          .finally(() => client.end());
        const nameOf = (id) => app.names.find((name) => app.id(name) === id);
        expect(Object.fromEntries(rows.map(({ task, notes }) => [nameOf(task), notes]))).toEqual({
          receiptOnly: ['post:old'],
          rolledBack: ['post:new'],
          undoDropped: ['book:old'],
          undoOwed: ['book:old', 'reversal:new'],
          undoDue: ['book:old', 'reversal:new'],
          undoCutOff: ['book:old', 'reversal:old'],
          undoFailed: ['book:old', 'reversal:old'],
          undone: ['book:old', 'reversal:old'],
        });
      });
    });

    describe('with limits', () => {
      test('still counts the starts that release 2 made under a rate', async () => {
        await cancel(app, 'behindLongRate');
        const { id } = await app.wire('usedLongRate').start('go', { skill: 'daily' });
        const task = await until(async () => {
          const now = await app.callers.admin('GET', `tasks/${id}`);
          return (now.queued?.reason === 'rate' || stateOf(now) !== 'SUBMITTED') && now;
        });
        expect(stateOf(task)).toBe('SUBMITTED');
      });

      const stillHeld = async () =>
        expect(stateOf(await app.task('nextInOrder'))).toBe('SUBMITTED');
      finishes([
        ['holdsLimit', [], ['only:new'], ['only']],
        ['behindConcurrency', [], ['only:new'], ['only']],
        ['usedRate', [], ['only:old'], []],
        ['behindRate', [], ['only:new'], ['only']],
        ['usedLongRate', [], ['only:old'], []],
        ['behindLongRate', [], 'CANCELED', []],
        ['firstInOrder', [stillHeld, signal('go', 'now')], ['now'], []],
        ['nextInOrder', [], ['first', '{"did":["now"]}'], []],
      ]);
    });

    describe('with model loops', () => {
      const finish = 'onStepFinish';
      const rest = ['refund', finish, 'model:3', finish];
      finishes([
        ['modelAtApproval', [yes], 'COMPLETED', rest],
        ['modelMidReply', [], 'COMPLETED', ['model:3', finish]],
        ['modelRefused', [yes], 'COMPLETED', ['model:1', 'lookup', finish, 'model:2', ...rest]],
        ['modelWithSubagent', [yes], 'COMPLETED', ['refund', 'model:3']],
        ['modelWithSubagent/agent:lookup:call_0', [], ['only:old'], []],
        ['ownLoop', [yes], ['lookup:old refund:new '], ['refund', 'model:3']],
      ]);

      test.each([
        ['modelAtApproval', ['lookup? (old)', 'refund? (old)', 'lookup:old refund:new (new)']],
        ['modelMidReply', ['lookup? (old)', 'refund? (old)', 'lookup:old refund:old (new)']],
        [
          'modelWithSubagent',
          [
            'lookup? (old)',
            'refund? (old)',
            expect.stringMatching(/only:old.* refund:new \(new\)$/),
          ],
        ],
        ['modelRefused', ['lookup? (new)', 'refund? (new)', 'lookup:new refund:new (new)']],
      ])('gives %s each reply and its tokens once', async (name, replies) => {
        const task = await app.ended(name);
        expect(outputsOf(task)).toEqual(replies);
        expect(task.usage).toMatchObject({ inputTokens: 300, outputTokens: 30 });
      });
    });

    describe('with secrets', () => {
      const hitsOf = (name) => app.receiver.of({ id: app.id(name) });
      const secretsOf = ({ headers }) => [
        headers['x-a2a-notification-token'],
        headers.authorization,
      ];
      finishes([
        ['clearSecrets', [yes], ['CLEAR KEY', 'yes'], []],
        ['sealedSecrets', [yes], ['SEALED KEY', 'yes'], []],
        ['deadWebhook', [], ['only:old'], []],
      ]);

      test.each(['clear', 'sealed'])('calls webhooks with their %s credentials', async (kind) => {
        await until(() => hitsOf(`${kind}Secrets`).length >= 2);
        const hits = hitsOf(`${kind}Secrets`).map((hit) => [...secretsOf(hit), hit.state]);
        expect(hits.toSorted(([a], [b]) => a.localeCompare(b))).toEqual([
          [`${kind} 0.3`, `Bearer ${kind} 0.3`, 'completed'],
          [`${kind} 1.0`, `Bearer ${kind} 1.0`, 'TASK_STATE_COMPLETED'],
        ]);
      });

      test('sends a dead webhook only when an operator asks, under the id that it had', async () => {
        expect(hitsOf('deadWebhook')).toEqual([]);
        const { items } = await app.callers.admin('GET', 'deliveries?state=dead');
        await app.callers.admin('POST', `deliveries/${items[0].id}/retry`);
        const hit = await until(() => hitsOf('deadWebhook')[0]);
        expect([hit.id, ...secretsOf(hit)]).toEqual([items[0].id, 'dead', 'Bearer dead']);
      });
    });

    describe('in the end', () => testNothingIsLeft(app, finished));
  });
});
