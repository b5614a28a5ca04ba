/** Postgres refuses to delete from a table with no key once a publication has it, as `FOR ALL TABLES` does. */
export const primaryKeys = (s: string): string[] => [
  `DROP INDEX ${s}.rate_start_by_key`,
  `ALTER TABLE ${s}.rate_start ADD id uuid NOT NULL DEFAULT gen_random_uuid(), ADD PRIMARY KEY (key, until, id)`,
];
