import { Injectable } from '@nestjs/common';
import { BackgroundLoop } from '../lib/background-loop.js';
import { Hints } from '../store/connection/hints.js';
import { PauseRepository } from '../store/pause.repository.js';
import { skillName, type SkillRef } from '../store/task/task-row.js';
import { Runner } from './runs/runner.js';

const POLL_MS = 2000;

/**
 * Keeps a list of the paused skills. The database enforces a pause by giving no lease. The list is
 * for the two things that need no new lease: a run that is already loaded, and a direct reply.
 */
@Injectable()
export class PauseWatch {
  private readonly loop = new BackgroundLoop('A2APauses', POLL_MS, () => this.refresh());
  private paused = new Set<string>();

  constructor(
    private readonly pauses: PauseRepository,
    private readonly runner: Runner,
    hints: Hints,
  ) {
    hints.on('paused', () => this.loop.wake());
  }

  async start(): Promise<void> {
    await this.refresh();
    this.loop.start();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  has(skill: SkillRef): boolean {
    return this.paused.size > 0 && this.paused.has(skillName(skill));
  }

  async refresh(): Promise<void> {
    this.paused = new Set((await this.pauses.list()).map(skillName));
    for (const { held, execution } of this.runner.runs.values()) {
      if (this.has(held.row)) execution.pause();
    }
  }
}
