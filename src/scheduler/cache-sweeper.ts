import { Injectable } from '@nestjs/common';
import { BackgroundLoop } from '../lib/background-loop.js';
import { Hints } from '../store/connection/hints.js';
import { TaskRepository } from '../store/task/task.repository.js';

const POLL_MS = 60_000;

/** Drops the logs of deleted tasks from this replica's memory, whichever replica deleted them. */
@Injectable()
export class CacheSweeper {
  private readonly loop: BackgroundLoop;

  constructor(tasks: TaskRepository, hints: Hints) {
    this.loop = new BackgroundLoop('A2AHousekeeping', POLL_MS, () => tasks.trees.uncacheDeleted());
    hints.on('erased', () => this.loop.wake());
  }

  start(): void {
    this.loop.start();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }
}
