import { PGlite } from '@electric-sql/pglite';

const HEADER = `-- The schema as all the migrations leave it, without the tables of pg-boss and the list of migrations.
-- It is for reading. "npm run schema:write" generates it.`;

const OURS = `'a2a'::regnamespace`;

/** Each table, with its constraints, indexes and triggers. */
const TABLES = `
  SELECT concat_ws(E'\\n',
    format(E'CREATE TABLE %s (\\n  %s\\n)%s;', c.oid::regclass, concat_ws(E',\\n  ',
      (SELECT string_agg(concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
         (SELECT 'COLLATE ' || quote_ident(collname) FROM pg_collation
          WHERE oid = attcollation AND collname <> 'default'),
         CASE WHEN attnotnull THEN 'NOT NULL' END,
         CASE WHEN attidentity <> '' THEN 'GENERATED AS IDENTITY' END,
         CASE WHEN attgenerated = '' THEN 'DEFAULT ' ELSE 'GENERATED ALWAYS AS ' END
           || pg_get_expr(adbin, adrelid)), E',\\n  ' ORDER BY attnum)
       FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
       WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
      (SELECT string_agg(pg_get_constraintdef(oid), E',\\n  ' ORDER BY contype DESC, conname)
       FROM pg_constraint WHERE conrelid = c.oid AND contype <> 'n')),
      ' WITH (' || array_to_string(reloptions, ', ') || ')'),
    (SELECT string_agg(pg_get_indexdef(indexrelid) || ';', E'\\n' ORDER BY indexrelid::regclass::text)
     FROM pg_index WHERE indrelid = c.oid AND NOT indisprimary),
    (SELECT string_agg(pg_get_triggerdef(oid) || ';', E'\\n' ORDER BY tgname)
     FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal)) AS sql
  FROM pg_class c WHERE relnamespace = ${OURS} AND relkind IN ('r', 'p') ORDER BY relname`;

const VIEWS = `
  SELECT format(E'CREATE VIEW %s AS\\n%s', oid::regclass, pg_get_viewdef(oid)) AS sql
  FROM pg_class WHERE relnamespace = ${OURS} AND relkind = 'v' ORDER BY relname`;

const SEQUENCES = `
  SELECT format('CREATE SEQUENCE %s;', oid::regclass) AS sql
  FROM pg_class WHERE relnamespace = ${OURS} AND relkind = 'S' ORDER BY relname`;

const FUNCTIONS = `
  SELECT rtrim(pg_get_functiondef(oid), E'\\n') || ';' AS sql
  FROM pg_proc WHERE pronamespace = ${OURS} ORDER BY oid::regprocedure::text`;

/** The whole schema as SQL. It asks PGlite, whose version the lock file fixes, and so its wording. */
export async function describeSchema(migrations) {
  const database = await PGlite.create();
  try {
    await database.exec('CREATE SCHEMA a2a');
    for (const Migration of migrations) {
      await database.exec(new Migration().statements('"a2a"').join(';\n'));
    }
    const results = await database.exec([SEQUENCES, TABLES, VIEWS, FUNCTIONS].join(';'));
    const parts = results.flatMap(({ rows }) => rows.map(({ sql }) => sql));
    return `${[HEADER, ...parts].join('\n\n')}\n`;
  } finally {
    await database.close();
  }
}
