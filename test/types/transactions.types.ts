import type { ClientBase, Pool } from 'pg';
import type { EntityManager } from 'typeorm';
import type { A2ATasksService, TransactionAdapter, TransactionClient, SkillRun } from 'nest-a2a';

// Only compiled, by `npm run typecheck`.
type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function same<A, B>(...proof: Same<A, B> extends true ? [] : [never]): void;

interface OrmTransaction {
  book(amount: number): Promise<{ at: Date }>;
}

export async function transactions(
  run: SkillRun,
  tasks: A2ATasksService,
  via: TransactionAdapter<OrmTransaction>,
  given: { tx: OrmTransaction; client: ClientBase; pool: Pool },
): Promise<void> {
  await run.transaction('own', () => 1, {
    undo(manager, { client, result }) {
      same<
        [typeof manager, typeof client, typeof result],
        [EntityManager, TransactionClient, number]
      >();
    },
  });
  const saved = await run.transaction('orm', (tx) => tx.book(1), {
    via,
    undo(tx, { result }) {
      same<[typeof tx, typeof result], [OrmTransaction, { at: string }]>();
    },
  });
  same<typeof saved, { at: string }>();
  // @ts-expect-error An ORM's transaction has no client of ours.
  await run.transaction('orm', (_, { client }) => client, { via });
  // @ts-expect-error With no adapter the function gets a manager.
  await run.transaction('orm', (tx: OrmTransaction) => tx.book(1));

  await tasks.start({ text: 'Go.', transaction: given.client });
  await tasks.start({ text: 'Go.', transaction: given.tx, via });
  await tasks.signal('id', 'paid', 1, { transaction: given.tx, via });
  // @ts-expect-error A pool is no transaction.
  await tasks.start({ text: 'Go.', transaction: given.pool });
  // @ts-expect-error An ORM's transaction needs its adapter.
  await tasks.signal('id', 'paid', 1, { transaction: given.tx });
}
