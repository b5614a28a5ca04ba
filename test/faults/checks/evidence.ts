import { appendFileSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** The rows that tell why a task stands where it does. */
const TABLES = { task: 'id', inbox: 'task_id', webhook_delivery: 'task_id', approval: 'task_id' };

/** A folder with what it takes to diagnose a violation. It is made when the first file is written. */
export class Evidence {
  readonly folder;
  isEmpty = true;

  constructor(
    name,
    private readonly sql,
  ) {
    const time = new Date().toISOString().replaceAll(/\D/g, '').slice(0, 14);
    this.folder = resolve('.build', 'faults', `${name}-${time}`);
  }

  write(file, text) {
    mkdirSync(this.folder, { recursive: true });
    appendFileSync(join(this.folder, file), text);
    this.isEmpty = false;
  }

  /** Writes `<task's id>.json`, with the violations, the record and the tasks' rows. */
  async keep(violations: string[], { caller, ...record }: any, ids: string[]) {
    const { world: _world, random: _random, ...told } = caller;
    const rows = {};
    for (const [table, column] of Object.entries(TABLES)) {
      const query = `SELECT * FROM $schema.${table} WHERE ${column} = ANY($1)`;
      rows[table] = await this.sql(query, [ids]).catch(({ message }) => message);
    }
    const all = { violations, caller: told, ...record, rows };
    this.write(`${caller.id ?? caller.name}.json`, JSON.stringify(all, null, 1));
  }
}
