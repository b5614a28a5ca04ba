import { EventEmitter } from 'node:events';
import type { PGlite, QueryOptions, Results } from '@electric-sql/pglite';
import pg from 'pg';
import { toText } from './parameters.js';
import type { StatementResult, Statement } from './sql.js';

type Query = Statement & { rowMode?: 'array' };
type Callback = (error: unknown, result?: StatementResult | StatementResult[]) => void;

const asItIs = (text: string): string => text;

/**
 * As much of `pg.Client` as we, TypeORM, Drizzle and Kysely use. Values pass through PGlite as text,
 * and `pg` writes and reads them, so that a test sees the same types as production does.
 */
export class EmbeddedClient extends EventEmitter {
  private running = 0;
  private readonly asText: QueryOptions;

  constructor(private readonly pglite: PGlite) {
    super();
    const parsers = Object.fromEntries(Object.keys(pglite.parsers).map((id) => [id, asItIs]));
    const serializers = new Proxy({}, { get: () => asItIs });
    this.asText = { rowMode: 'array', parsers, serializers };
  }

  readonly escapeLiteral = pg.escapeLiteral;
  readonly escapeIdentifier = pg.escapeIdentifier;

  get readyForQuery(): boolean {
    return this.running === 0;
  }

  getTransactionStatus(): 'T' | 'I' {
    return this.pglite.isInTransaction() ? 'T' : 'I';
  }

  query(
    given: string | Query,
    values?: unknown[] | Callback,
  ): Promise<StatementResult | StatementResult[]> | void {
    const query = typeof given === 'string' ? { text: given } : given;
    if (typeof values !== 'function') return this.run(query, values ?? query.values);
    // TypeORM 0.3 passes a callback.
    this.run(query, query.values).then((result) => values(null, result), values);
  }

  private async run(
    query: Query,
    values: unknown[] = [],
  ): Promise<StatementResult | StatementResult[]> {
    const { pglite, asText } = this;
    if ('submit' in query) throw new Error('The embedded database takes no cursors or streams.');
    this.running++;
    try {
      const isSingle = values.length > 0 || query.queryMode === 'extended';
      const results = isSingle
        ? [await pglite.query(query.text, values.map(toText), asText)]
        : await pglite.exec(query.text, asText);
      const all = results.map((result) => read(result as Results<(string | null)[]>, query));
      return all.length > 1 ? all : (all[0] ?? { rows: [], rowCount: null });
    } finally {
      this.running--;
    }
  }
}

function read(
  result: Results<(string | null)[]>,
  query: Query,
): StatementResult & { fields: unknown } {
  const { fields } = result;
  const { types = pg.types, rowMode, text } = query;
  const parsers = fields.map(
    ({ dataTypeID }) => types.getTypeParser(dataTypeID, 'text') as typeof asItIs,
  );
  const rows = (result.rows as (string | null)[][]).map((row) => {
    const cells = row.map((cell, at) => (cell === null ? null : parsers[at]?.(cell)));
    return rowMode ? cells : Object.fromEntries(fields.map(({ name }, at) => [name, cells[at]]));
  });
  // Some versions of PGlite give neither the command nor its row count, which ORMs need to shape
  // their results.
  const command = result.command ?? /^\s*(\w+)/.exec(text)?.[1]?.toUpperCase();
  return {
    rows,
    fields,
    command,
    rowCount: result.rowCount ?? (result.affectedRows || rows.length),
  };
}
