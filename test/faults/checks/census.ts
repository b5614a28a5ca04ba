/**
 * Compares the store at the end of a storm with what was checked. `stored` and `checked` have the
 * length of each task's log, by its id.
 */
export function* changesSinceCheck(
  stored: Map<string, number>,
  checked: Map<string, number>,
  erased: Set<string>,
) {
  for (const id of stored.keys()) if (!checked.has(id)) yield `${id} is no caller's task.`;
  for (const [id, length] of checked) {
    const expected = erased.has(id) ? undefined : length;
    if (stored.get(id) !== expected)
      yield `${id} has ${stored.get(id) ?? 'no'} entries, and not ${expected ?? 'none'}.`;
  }
}

export async function logLengths(sql): Promise<Map<string, number>> {
  const rows = await sql(`
    SELECT id, coalesce(length, 0) AS length FROM $schema.task
    FULL JOIN (SELECT task_id AS id, count(*)::int AS length FROM $schema.event GROUP BY 1) e USING (id)`);
  return new Map(rows.map(({ id, length }) => [id, length]));
}

/** What is left of erased tasks in any table that names a task. Only the audit may have anything. */
export async function remainsOf(sql, ids: string[]): Promise<string[]> {
  const tables = await sql(`SELECT table_name AS name FROM information_schema.columns
    WHERE table_schema = '$schema' AND column_name = 'task_id' AND table_name <> 'audit'`);
  const remains = [];
  for (const { name } of tables) {
    const rows = await sql(`SELECT DISTINCT task_id FROM $schema.${name} WHERE task_id = ANY($1)`, [
      ids,
    ]);
    remains.push(...rows.map(({ task_id: id }) => `${id} is still in ${name}.`));
  }
  const misrecorded = await sql(
    `SELECT erased, count(a.id) FROM unnest($1::uuid[]) erased
     LEFT JOIN $schema.audit a ON task_id = erased AND action = 'task.delete'
     GROUP BY 1 HAVING count(a.id) <> 1`,
    [ids],
  );
  return [
    ...remains,
    ...misrecorded.map(({ erased, count }) => `${erased} has ${count} deletes in the audit.`),
  ];
}

export async function unbalancedAccounts(sql): Promise<string[]> {
  const rows = await sql(`
    SELECT id, balance FROM $schema.account
    WHERE balance <> (SELECT coalesce(sum(amount), 0) FROM $schema.ledger WHERE account = id)
    UNION ALL SELECT NULL, sum(balance) FROM $schema.account HAVING sum(balance) <> 0`);
  return rows.map((row) => JSON.stringify(row));
}

export async function owedDeliveries(sql): Promise<string[]> {
  const rows = await sql(`SELECT task_id, listener, state, attempts FROM $schema.webhook_delivery
    WHERE state <> 'delivered' LIMIT 100`);
  return rows.map((row) => JSON.stringify(row));
}
