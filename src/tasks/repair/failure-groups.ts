import { Injectable } from '@nestjs/common';
import type { FailureGroup, FailureList } from '../../api/repair.js';
import { DecryptionError } from '../../lib/decryption-error.js';
import { failureOf, type FailureCause } from '../../log/failure.js';
import type { JsonObject } from '../../protocol/model.js';
import { invalidParams } from '../../protocol/validation/read-dto.js';
import { FAILURE_BUCKETS, type StoredGroup } from '../../store/task/failure-search.js';
import { TaskRepository } from '../../store/task/task.repository.js';
import type { TaskFilter } from '../../store/task/task-filter.js';
import type { PageRequest } from '../../store/task/task-search.js';

/** Failed and blocked tasks, in groups that one action can mend. */
@Injectable()
export class FailureGroups {
  constructor(private readonly tasks: TaskRepository) {}

  /** `given` is the filter as the operator wrote it, which each group's own filter narrows. */
  async list(
    given: JsonObject,
    filter: TaskFilter,
    { size, cursor = '0' }: PageRequest,
  ): Promise<FailureList> {
    if (!/^\d{1,9}$/.test(cursor))
      throw invalidParams('cursor', 'is not one that this server gave');
    const offset = Number(cursor);
    const groups = await this.tasks.failures.groups(filter, size + 1, offset);
    const items = groups.slice(0, size).map((group) => viewOf(group, given));
    return { items, nextCursor: groups.length > size ? String(offset + size) : null };
  }
}

function causeOf(entry: StoredGroup['entry']): FailureCause {
  if (!(entry instanceof DecryptionError)) return failureOf(entry, false) ?? {};
  return { error: { name: 'DecryptionError', message: entry.message, code: 'DECRYPTION_FAILED' } };
}

function viewOf(group: StoredGroup, given: JsonObject): FailureGroup {
  const { agent, skill, failure, entry, latestTaskId, count, retryable, firstAt, lastAt, buckets } =
    group;
  const { step, blocked, error } = causeOf(entry);
  const reason = 'kind' in entry && entry.kind === 'blocked' ? entry.message : 'The task failed.';
  const { name = 'Error', message = reason, code } = error ?? { name: blocked, code: blocked };
  const before = new Date(lastAt.getTime() + 1).toISOString();
  return {
    ...{
      agent,
      skill,
      step,
      error: { name, message, code },
      blocked,
      latestTaskId,
      count,
      retryable,
    },
    firstAt: firstAt.toISOString(),
    lastAt: lastAt.toISOString(),
    counts: Array.from({ length: FAILURE_BUCKETS }, (_, bucket) => buckets[bucket] ?? 0),
    filter: { ...given, agent, skill, failure, before },
  };
}
