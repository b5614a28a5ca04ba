import { setTimeout as sleep } from 'node:timers/promises';
import type { INestApplicationContext } from '@nestjs/common';
import { ListenerRegistry } from '../agents/listener-registry.js';
import { A2AConfig } from '../lib/config.js';
import { Database } from '../store/connection/database.js';
import { DeliveryRepository } from '../store/webhooks/delivery.repository.js';

const POLL_MS = 10;

/** Waits for the calls of a test module's listeners. */
export class ListenerCalls {
  private readonly ids: string[];
  private readonly deliveries: DeliveryRepository;

  constructor(private readonly module: INestApplicationContext) {
    const { isReadOnly } = module.get(A2AConfig);
    this.ids = isReadOnly ? [] : module.get(ListenerRegistry).listeners.map(({ id }) => id);
    this.deliveries = module.get(DeliveryRepository);
  }

  get areAny(): boolean {
    return this.ids.length > 0;
  }

  /** Resolves when every event that is still owed has failed, or waits behind one that has. */
  async settle(): Promise<void> {
    while (this.areAny) {
      const owed = await this.deliveries.firstOwedTo(this.ids);
      if (owed.every(({ attempts }) => attempts > 0)) return;
      await sleep(POLL_MS);
    }
  }

  /** Has each event that has failed tried once more, without its back-off. */
  async retryFailed(): Promise<void> {
    if (!this.areAny) return;
    const before = await this.deliveries.firstOwedTo(this.ids);
    const triesOf = new Map(before.map(({ id, attempts }) => [id, attempts]));
    for (let left = before; left.length > 0; await sleep(POLL_MS)) {
      // This is repeated, since a job whose try has just failed may not have been put back yet.
      await this.module.get(Database).transaction(async (tx) => {
        for (const line of left) await this.deliveries.endBackOff(tx, line);
      });
      const owed = await this.deliveries.firstOwedTo(this.ids);
      left = owed.filter(({ id, attempts }) => triesOf.get(id) === attempts);
    }
  }
}
