import type pg from 'pg';
import type { DataSource, EntityManager } from 'typeorm';
import { isUnavailable } from '../../lib/unavailable.js';

/** Something to run SQL on: the pool, or one transaction. */
export interface Sql {
  query<Row>(text: string, values?: unknown[]): Promise<Row[]>;
  orm<T>(work: (manager: EntityManager) => Promise<T>): Promise<T>;
}

/** Inside a transaction use only this: a query on the pool would deadlock a pool of one. */
export interface Transaction extends Sql {
  afterCommit(callback: () => void): void;
}

/** What the driver gives for one statement. */
export interface StatementResult {
  rows: unknown[];
  rowCount: number | null;
  command?: string;
}

/** What the driver takes for one. The extended protocol allows no second statement in the text. */
export type Statement = pg.QueryConfig & { queryMode?: 'extended' };

export type Execute = (text: string, values?: unknown[]) => Promise<StatementResult>;

/** Sends plain SQL, and TypeORM's for the entities of `mapper`, through one function. */
export function sqlOver(mapper: DataSource, execute: Execute): Sql {
  return {
    query: async <Row>(text: string, values?: unknown[]) =>
      (await execute(text, values)).rows as Row[],
    async orm(work) {
      const runner = Object.assign(mapper.createQueryRunner(), {
        connect: () => Promise.resolve({ query: execute }),
        // TypeORM must begin none of its own: on the pool, each statement may get another connection.
        isTransactionActive: true,
        startTransaction: () => Promise.reject(new Error('Use Database.transaction.')),
      });
      try {
        return await work(runner.manager);
      } catch (error) {
        const { driverError } = Object(error) as { driverError?: unknown };
        throw isUnavailable(driverError) ? driverError : error;
      }
    },
  };
}

/** A script of several statements has a result for each. */
export function merged(result: StatementResult | StatementResult[]): StatementResult {
  if (!Array.isArray(result)) return result;
  return { rowCount: null, ...result.at(-1), rows: result.flatMap(({ rows }) => rows) };
}
