import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { migrateApart } from '../../src/store/connection/migrator.js';
import { startReceiver } from '../support/replicas/receiver.js';
import { databaseUrl, freshStore } from '../support/database.js';
import { freePort } from '../support/postgres.js';
import { startProgram } from '../support/program.js';
import { until } from '../support/until.js';
import { loadFixture } from './support/fixture.js';
import { buildRelease, hasRelease } from './support/release-build.js';
import { Stage } from './support/stage.js';

const TABLES = `approval audit credential event heartbeat inbox label push_config receipt task
  webhook_delivery`.split(/\s+/);

for (const release of [1, 2]) {
  const describeIfBuilt = databaseUrl && hasRelease(release) ? describe : describe.skip;

  describeIfBuilt(`a replica of release ${release} that is still up after the migration`, () => {
    const { schema } = freshStore();
    let build, receiver, stage, seen, old, settings, before, jobsBefore, hitsBefore;
    const start = () =>
      startProgram(build.built('test/upgrade/support/old-replica.ts'), {
        REPLICA: JSON.stringify(settings),
      });
    const rowsOf = async (table, which = 'true') =>
      (await stage.sql(`SELECT r::text FROM $schema.${table} r WHERE ${which} ORDER BY 1`)).map(
        ({ r }) => r,
      );
    const everything = async () =>
      Object.fromEntries(await Promise.all(TABLES.map(async (one) => [one, await rowsOf(one)])));
    // pg-boss puts back a job whose worker has gone silent, on whichever replica it notices that.
    const waitingJobs = () => rowsOf('job', `state = 'created'`);
    const idOf = (name) => seen.tasks[name].v1.id;
    const refusals = (pattern) => old.output().match(pattern)?.length ?? 0;

    beforeAll(async () => {
      build = buildRelease(release, ['test/upgrade/support', `test/upgrade/release-${release}`]);
      receiver = await startReceiver();
      const where = { release, port: await freePort(), url: databaseUrl, schema };
      settings = {
        ...where,
        runs: { leaseMs: 5000, shutdownGraceMs: 0 },
        retention: { maxAgeMs: 250 },
      };
      stage = new Stage(undefined, where, receiver.url);
      seen = await loadFixture(release, { url: databaseUrl, schema, receiverUrl: receiver.url });

      // Its work is put off until the migration is over, and is then all due.
      await stage.sql(`UPDATE $schema.task SET updated_at = now() + interval '1 day';
        UPDATE $schema.job SET start_after = now() + interval '1 day'`);
      old = await start();
      await stage.start('running', 'shop/hangs');
      await until(() => old.output().includes(`"task":"${stage.id('running')}","name":"b"`));
      await migrateApart(databaseUrl, schema);
      await stage.sql(`UPDATE $schema.task SET updated_at = now() - interval '1 day';
        UPDATE $schema.task SET due_at = now() WHERE run_state = 'asleep';
        UPDATE $schema.task SET lease_expires_at = now() WHERE run_state = 'running';
        UPDATE $schema.task SET run_state = 'queued', queued_at = now()
          WHERE id = '${idOf('reported')}';
        UPDATE $schema.job SET start_after = now()`);
      [before, jobsBefore] = await Promise.all([everything(), waitingJobs()]);
      hitsBefore = receiver.of({ id: idOf('owedWebhook') }).length;
    });
    afterAll(async () => {
      await Promise.all([old?.stop(), receiver?.close()]);
      build?.remove();
    });

    test('is refused whatever a caller, an approver or an operator asks of it', async () => {
      const { admin, request, signal, wireOf } = stage.callers;
      const [{ id: deliveryId }] = await stage.sql('SELECT id FROM $schema.webhook_delivery');
      const asking = idOf('secondQuestion');
      const actions = [
        () => wireOf().start('go'),
        () => wireOf().answer({ id: asking }, 'red'),
        () => wireOf().call('CancelTask', { id: asking }),
        () =>
          wireOf().call('CreateTaskPushNotificationConfig', { taskId: asking, url: receiver.url }),
        () => admin('POST', `tasks/${asking}/answer`, { text: 'red' }),
        () => admin('POST', `tasks/${idOf('failed')}/retry`),
        () => admin('DELETE', `tasks/${idOf('completed')}`),
        () => admin('POST', 'tasks/cancel', { agent: 'shop' }),
        () => admin('POST', 'tasks/purge', { agent: 'shop' }),
        () => admin('POST', `deliveries/${deliveryId}/retry`),
      ];
      if (release === 2) {
        const [{ id }] = await stage.sql(
          `SELECT id FROM $schema.approval WHERE task_id = '${idOf('halfVoted')}'`,
        );
        actions.push(
          () => signal(idOf('raceOpen'), 'paid', 100),
          () => request('omar@acme', 'POST', `a2a-approvals/${id}`, { approved: true }),
          () => admin('POST', `approvals/${id}/override`, { approved: true }),
          () => admin('POST', `tasks/${idOf('undoFailed')}/undo`),
        );
      }
      for (const action of actions) await expect(action()).rejects.toThrow(/: 500|internal/i);
      expect(await everything()).toEqual(before);
    });

    test('renews, claims, recovers, expires and delivers nothing, and takes no job', async () => {
      // Its heartbeat is the slowest of its loops, so by then each has had several turns.
      const beats = refusals(/ERROR.*\.replica" does not exist/g);
      await until(() => refusals(/ERROR.*\.replica" does not exist/g) >= beats + 3);
      expect(old.output()).toMatch(/column "lease_until" .*does not exist/);
      expect(old.output()).toMatch(/\.delivery" does not exist|column t.caller_id does not exist/);
      expect(jobsBefore.length).toBeGreaterThan(0);
      expect(await waitingJobs()).toEqual(jobsBefore);
      expect(receiver.of({ id: idOf('owedWebhook') })).toHaveLength(hitsBefore);
      expect(await everything()).toEqual(before);
    });

    test('hands nothing over as it stops, and cannot start again', async () => {
      await old.stop('SIGTERM');
      await expect(start()).rejects.toThrow(/exited before it was ready[^]*does not exist/);
      expect(await everything()).toEqual(before);
    });
  });
}
