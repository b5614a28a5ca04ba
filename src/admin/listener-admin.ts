import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';
import type { Caller } from '../api/caller.js';
import { isStorable } from '../protocol/validation/rules.js';
import { AuditRepository } from '../store/audit.repository.js';
import { Database } from '../store/connection/database.js';
import { ListenerRepository } from '../store/webhooks/listener.repository.js';
import type { ForgottenListener, ListenerView } from './replies.js';

/** The listeners of every replica, as operators see and remove them. */
@Injectable()
export class ListenerAdmin {
  constructor(
    private readonly database: Database,
    private readonly listeners: ListenerRepository,
    private readonly audit: AuditRepository,
  ) {}

  list(): Promise<ListenerView[]> {
    return this.listeners.list();
  }

  forget(by: Caller, id: string): Promise<ForgottenListener> {
    return this.database.transaction(async (tx) => {
      const outcome = isStorable(id) ? await this.listeners.forget(tx, id) : 'unknown';
      if (outcome === 'unknown') throw new NotFoundException('Listener not found.');
      if (outcome === 'running') {
        throw new ConflictException(
          'A running replica has this listener. Remove it from the code, and deploy that first.',
        );
      }
      const details = { listener: id, ...outcome };
      await this.audit.record(tx, [
        { actor: by.id, action: 'listener.forget', taskId: null, details },
      ]);
      return { id, ...outcome };
    });
  }
}
