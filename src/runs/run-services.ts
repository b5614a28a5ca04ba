import { Injectable } from '@nestjs/common';
import { A2AConfig } from '../common/config.js';
import type { ConversationTurn } from '../common/skill-run.js';
import { CredentialRepository } from '../store/credential.repository.js';
import { TaskReader } from '../store/task-reader.js';
import type { Owner } from '../store/task-row.js';
import { TaskWriter } from '../store/task-writer.js';
import { turnsOf } from './conversation.js';

/** What every run needs from the application. */
@Injectable()
export class RunServices {
  constructor(
    readonly config: A2AConfig,
    readonly writer: TaskWriter,
    readonly credentials: CredentialRepository,
    private readonly reader: TaskReader,
  ) {}

  async conversation(
    owner: Owner,
    at: { contextId: string; taskId?: string },
  ): Promise<ConversationTurn[]> {
    const logs = await this.reader.logsBefore(owner, at, this.config.limits.conversationTasks);
    return logs.flatMap(turnsOf);
  }
}
