import { Module } from '@nestjs/common';
import { A2ALibModule } from '../lib/lib.module.js';
import { A2AStoreModule } from '../store/store.module.js';
import { WebhookSender } from './webhook-sender.js';
import { Webhooks } from './webhooks.js';

/** Sends what is owed to outsiders when a task changes. */
@Module({
  imports: [A2ALibModule, A2AStoreModule],
  providers: [WebhookSender, Webhooks],
  exports: [WebhookSender, Webhooks],
})
export class A2APushModule {}
