// One way to write to the table `ledger (task uuid, what text)` with each ORM. Each is loaded on use.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { generatePrisma } from './prisma.js';

export const ORMS = ['TypeORM', 'pg', 'Drizzle', 'Kysely', 'Prisma'];

/** Call it before Prisma is used with that folder. */
export const generateLedger = (folder) =>
  generatePrisma(folder, 'model ledger {\ntask String @id @db.Uuid\nwhat String?\n}');

export async function openPrisma(folder, url, schema, pool = {}) {
  const { PrismaPg } = await import('@prisma/adapter-pg');
  const { PrismaClient } = createRequire(import.meta.url)(
    join(folder, 'generated/prisma/client.js'),
  );
  const prisma = new PrismaClient({
    adapter: new PrismaPg({ connectionString: url, ...pool }, { schema }),
  });
  const via: any = {
    transaction: (work) => prisma.$transaction(work, { maxWait: 60_000, timeout: 600_000 }),
    query: (tx, text, values) => tx.$queryRawUnsafe(text, ...values),
  };
  return { prisma, via };
}

/**
 * Takes what `run.transaction` gives its function, and gives the ORM's own object as `db`, with
 * `book` to insert a row through it and `sql` to send plain SQL through it.
 */
export async function ledgerOf(orm, schema, tx, { client }: any): Promise<any> {
  const table = `${schema}.ledger`;
  if (orm === 'Drizzle') {
    const { drizzle } = await import('drizzle-orm/node-postgres');
    const { pgSchema, text } = await import('drizzle-orm/pg-core');
    const ledger = pgSchema(schema).table('ledger', { task: text(), what: text() });
    const db = drizzle(client);
    const book = (task, what, on = db) => on.insert(ledger).values({ task, what }).execute();
    return { db, book, sql: (statement) => db.execute(statement).execute() };
  }
  if (orm === 'Kysely') {
    const { Kysely, PostgresDialect, sql } = await import('kysely');
    const db = new Kysely<any>({ dialect: new PostgresDialect({ pool: client }) });
    const book = (task, what, on = db) => on.insertInto(table).values({ task, what }).execute();
    return { db, book, sql: (statement) => sql.raw(statement).execute(db) };
  }
  if (orm === 'Prisma') {
    const book = async (task, what) => tx.ledger.create({ data: { task, what } });
    return { db: tx, book, sql: async (statement) => tx.$executeRawUnsafe(statement) };
  }
  const db = orm === 'pg' ? client : tx;
  const book = (task, what) => db.query(`INSERT INTO ${table} VALUES ($1, $2)`, [task, what]);
  return { db, book, sql: (statement) => db.query(statement) };
}
