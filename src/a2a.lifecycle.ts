import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  Injectable,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
  type OnModuleInit,
} from '@nestjs/common';
import { AgentRegistry } from './agents/agent-registry.js';
import { ListenerRegistry } from './agents/listener-registry.js';
import { Authenticator } from './auth/authenticator.js';
import { CardService } from './cards/card.service.js';
import { GrpcServer } from './grpc/grpc-server.js';
import { SseStreams } from './http/sse.js';
import { inCleanContext } from './lib/clean-context.js';
import { A2AConfig } from './lib/config.js';
import { Background } from './scheduler/background.js';
import { Listeners } from './scheduler/listeners/listeners.js';
import { Database } from './store/connection/database.js';
import { Hints } from './store/connection/hints.js';
import { SharedHashes } from './store/encryption/shared-hashes.js';
import { JobQueue } from './store/jobs/job-queue.js';
import { TaskRepository } from './store/task/task.repository.js';
import { EventFeed } from './tasks/events/event-feed.js';

/**
 * Starts and stops the module's parts, in order. They start in a clean async context, since a
 * serverless host makes the app inside its first request.
 */
@Injectable()
export class A2ALifecycle implements OnModuleInit, OnApplicationBootstrap, OnApplicationShutdown {
  constructor(
    private readonly registry: AgentRegistry,
    private readonly listenerRegistry: ListenerRegistry,
    private readonly authenticator: Authenticator,
    private readonly cards: CardService,
    private readonly database: Database,
    private readonly tasks: TaskRepository,
    private readonly hashes: SharedHashes,
    private readonly jobs: JobQueue,
    private readonly hints: Hints,
    private readonly background: Background,
    private readonly listeners: Listeners,
    private readonly feed: EventFeed,
    private readonly streams: SseStreams,
    private readonly grpc: GrpcServer,
    private readonly config: A2AConfig,
  ) {}

  /** All that may be wrong with the app's own code is found before anything is opened. */
  async onModuleInit(): Promise<void> {
    this.registry.load();
    this.listenerRegistry.load();
    await this.authenticator.load();
    await this.cards.loadKeys();
    await this.grpc.load();
    try {
      await inCleanContext(async () => {
        await this.database.open();
        await this.tasks.queue.readClock();
        await this.hashes.load();
        if (this.config.isReadOnly) return;
        await this.tasks.callers.assignTenants();
        await this.jobs.start();
        await this.listeners.subscribe();
      });
    } catch (error) {
      await this.onApplicationShutdown();
      throw error;
    }
  }

  onApplicationBootstrap(): Promise<void> {
    return inCleanContext(() => {
      this.hints.start();
      this.feed.start();
      this.streams.start();
      return this.background.start();
    });
  }

  /** Every start-up hook of the app has finished, so its skills may run. */
  async onReady(): Promise<void> {
    try {
      await inCleanContext(async () => {
        await this.grpc.start();
        await this.background.takeWork();
      });
    } catch (error) {
      await this.drain();
      await this.onApplicationShutdown();
      throw error;
    }
  }

  /**
   * Finishes or hands over the runs, and then ends the streams. It comes before the HTTP server
   * closes, which would wait for those streams for ever.
   */
  async drain(): Promise<void> {
    await this.background.stop();
    await this.feed.stop();
    // The streams that were just closed get a turn to write their error events.
    await nextTurn();
    await Promise.all([this.streams.stop(), this.grpc.stop()]);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.hints.stop();
    await this.jobs.stop();
    await this.database.close();
  }
}
