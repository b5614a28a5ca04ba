import { expect, test } from '@jest/globals';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { until } from '../support/until.js';
import { Cluster } from '../support/replicas/cluster.js';

describeOnPostgres('@nestjs/schedule', () => {
  test('starts one task for a dated messageId, however many replicas fire', async () => {
    const cluster = new Cluster(databaseUrl, {
      agents: 'test/support/replicas/scheduled-agents.ts',
    });
    const noted = (what, period) =>
      cluster.notes().filter((note) => note.what === what && note.period === period);
    try {
      await cluster.startAll(['a', 'b']);
      const { task, period } = await until(() =>
        cluster
          .notes()
          .find(
            ({ what, period }) =>
              what === 'ran' &&
              new Set(noted('fired', period).map(({ replica }) => replica)).size === 2,
          ),
      );
      expect(new Set(noted('fired', period).map((note) => note.task))).toEqual(new Set([task]));
      expect(noted('ran', period)).toHaveLength(1);
    } finally {
      await cluster.stop();
    }
  });
});
