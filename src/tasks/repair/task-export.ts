import { Injectable } from '@nestjs/common';
import type { Caller } from '../../api/caller.js';
import type { TaskRecord } from '../../api/repair.js';
import { asStored } from '../../lib/as-stored.js';
import { Clock } from '../../lib/clock.js';
import { isUuid } from '../../lib/ids.js';
import { A2AError } from '../../protocol/errors.js';
import { auditRecordOf, AuditRepository } from '../../store/audit.repository.js';
import { Database } from '../../store/connection/database.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import { found } from '../call.js';

const MAX_MIB = 128;

/** Exports a task with all its descendants, from one snapshot of the database. */
@Injectable()
export class TaskExport {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly audit: AuditRepository,
    private readonly clock: Clock,
  ) {}

  async of(by: Caller, id: string): Promise<TaskRecord> {
    const { root, ...record } = await this.database.transaction(async (tx) => {
      await tx.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
      // Large logs take a while to parse, and this transaction holds no lock.
      await tx.query(`SET LOCAL idle_in_transaction_session_timeout = '60s'`);
      const family = isUuid(id) ? await this.tasks.records.family(tx, id) : [];
      const first = found(family[0]);
      if (family.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_MIB * 2 ** 20) {
        throw new A2AError(
          'UNSUPPORTED_OPERATION',
          `The task and its children have more than ${MAX_MIB} MiB of events, which is the limit for a record. Export a child by itself.`,
        );
      }
      const audit = await this.audit.ofTasks(
        tx,
        family.map((task) => task.id),
      );
      return { root: first, tasks: await this.tasks.records.read(tx, family), audit };
    });
    await this.audit.recordAfter(auditRecordOf(by, 'task.export', root));
    const exportedAt = new Date(this.clock.now()).toISOString();
    return asStored({ format: 3, exportedAt, ...record }) as unknown as TaskRecord;
  }
}
