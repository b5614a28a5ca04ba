/** The methods by which ORMs take SQL as text, such as `query`, `execute` and `$executeRawUnsafe`. */
const TAKES_SQL = /query|execute|raw|unsafe/i;

/** Comments, literals and quoted names, in which no statement begins. */
const NOT_CODE =
  /--[^\r\n]*|\/\*.*?(?:\*\/|$)|\bE'(?:[^'\\]+|\\.|'')*'?|'[^']*'?|"[^"]*"?|(\$(?:[a-z_]\w*)?\$).*?(?:\1|$)/gis;

const ENDING =
  /^(?:commit|end|abort|prepare\s+transaction|rollback(?!\s+(?:(?:work|transaction)\s+)?to\b))\b/i;

/**
 * An ORM's transaction, for the function of a `run.transaction`. It calls `refuse` in place of sending
 * SQL that would end the transaction. Postgres cannot be made to refuse a `ROLLBACK`, and each
 * statement after one would commit by itself.
 */
export function guarded<Tx>(tx: Tx, refuse: () => never): Tx {
  if (Object(tx) !== tx) return tx;
  return new Proxy(tx as object, {
    get(target, key): unknown {
      const value: unknown = Reflect.get(target, key);
      if (typeof value !== 'function' || key === 'constructor' || isFixed(target, key))
        return value;
      return new Proxy(value, {
        // A method is called on the ORM's own object, which may have private fields.
        apply(method, _this, args: unknown[]): unknown {
          if (TAKES_SQL.test(String(key)) && endsTransaction(textOf(args[0]))) refuse();
          const result: unknown = Reflect.apply(method, target, args);
          // Kysely's sql`…`.execute(tx) goes through this.
          return key === 'getExecutor' ? guarded(result, refuse) : result;
        },
      });
    },
  }) as Tx;
}

/** Whether any statement in this SQL is a `COMMIT` or a `ROLLBACK`, in any spelling. */
function endsTransaction(sql: string): boolean {
  const statements = sql.replace(NOT_CODE, ' ').split(';');
  return statements.some((statement) => ENDING.test(statement.trimStart()));
}

/** The SQL of a string, a tagged template, or the query object of `pg`, Prisma, Kysely or Drizzle. */
function textOf(query: unknown): string {
  if (typeof query === 'string') return query;
  if (Array.isArray(query)) return query.map(textOf).join(' ');
  const { text, sql, queryChunks } = Object(query) as Record<string, unknown>;
  if (Array.isArray(queryChunks)) return queryChunks.map(textOfChunk).join(' ');
  return [text, sql].find((one) => typeof one === 'string') ?? '';
}

/** Among Drizzle's chunks, all but SQL is a name or a parameter, which must not be read as SQL. */
function textOfChunk(chunk: unknown): string {
  const { value, encoder, queryChunks } = Object(chunk) as Record<string, unknown>;
  if (queryChunks) return textOf(chunk);
  return Array.isArray(value) && !encoder ? textOf(value) : '?';
}

/**
 * Whether a property is frozen. JavaScript does not let a proxy give another value for such a one.
 */
function isFixed(target: object, key: PropertyKey): boolean {
  const { configurable, writable } = Reflect.getOwnPropertyDescriptor(target, key) ?? {};
  return configurable === false && writable === false;
}
