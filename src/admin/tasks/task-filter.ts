import { BadRequestException } from '@nestjs/common';
import { readLabel, type Label } from '../../lib/labels.js';
import type { TaskFilter } from '../../store/task/task-filter.js';
import type { TaskFilterDto } from '../requests/requests.dto.js';

export function filterOf(dto: TaskFilterDto): TaskFilter {
  const { agent, skill, contextId, tenant, waitsFor, undo, since, before } = dto;
  const [updatedFrom, updatedBefore] = [since, before].map((at) => (at ? new Date(at) : undefined));
  return {
    agent,
    skill,
    states: dto.state,
    callerId: dto.caller,
    contextId,
    tenant,
    labels: dto.label?.map(labelOf),
    parentId: dto.parent,
    isRoot: dto.root,
    isQueued: dto.queued,
    isBlocked: dto.blocked,
    failure: dto.failure,
    waitsFor,
    undo,
    updatedFrom,
    updatedBefore,
  };
}

/** Reads `key:value`. A key has no colon, so the first one ends it. */
function labelOf(text: string): Label {
  const colon = text.indexOf(':');
  try {
    return readLabel([text.slice(0, colon), text.slice(colon + 1)]);
  } catch (error) {
    throw new BadRequestException([(error as Error).message]);
  }
}
