import { BadRequestException, Injectable, NotFoundException } from '@nestjs/common';
import type { Caller } from '../api/caller.js';
import { compact } from '../protocol/json.js';
import { AuditRepository, type AuditRecord } from '../store/audit.repository.js';
import { Database } from '../store/connection/database.js';
import {
  DeliverySearch,
  type AddressedDelivery,
  type DeliveryFilter,
} from '../store/webhooks/delivery-search.js';
import { BULK_LIMIT } from '../tasks/repair/bulk-walk.js';
import { pageOf } from './requests/paging.js';
import type { Page, ResendResult } from './replies.js';
import type { DeliveriesQuery, DeliveryFilterDto, ResendBody } from './requests/requests.dto.js';

const BATCH_SIZE = 50;

/** Deliveries to webhooks and listeners, as operators see and repeat them. */
@Injectable()
export class Deliveries {
  constructor(
    private readonly database: Database,
    private readonly search: DeliverySearch,
    private readonly audit: AuditRepository,
  ) {}

  async list(query: DeliveriesQuery): Promise<Page<AddressedDelivery>> {
    const filter = { ...filterOf(query), before: query.cursor };
    return pageOf(query.limit, async (limit) =>
      (await this.search.list(filter, limit)).map(withoutSecrets),
    );
  }

  async retry(by: Caller, id: string): Promise<AddressedDelivery> {
    const [delivery] = await this.resend(by, [id]);
    if (!delivery) throw new NotFoundException('Delivery not found.');
    return withoutSecrets({ ...delivery, state: 'pending' });
  }

  /**
   * Resends the deliveries that match, the oldest first, so that a task's events keep their order.
   */
  async retryMany(by: Caller, body: ResendBody): Promise<ResendResult> {
    const { dryRun = false, limit = BULK_LIMIT, ...given } = compact(body);
    if (Object.keys(given).length === 0) {
      throw new BadRequestException(['give at least one filter, such as state or caller']);
    }
    if (given.state === 'delivered') {
      throw new BadRequestException(['this action takes only the states failing, dead, pending']);
    }
    const filter = filterOf({ state: 'failing', ...given });
    const found = await this.search.oldestIds(filter, limit + 1);
    const ids = found.slice(0, limit);
    const deliveryIds = dryRun ? ids : [];
    for (let at = 0; !dryRun && at < ids.length; at += BATCH_SIZE) {
      const sent = await this.resend(by, ids.slice(at, at + BATCH_SIZE), filter);
      deliveryIds.push(...sent.map(({ id }) => id));
    }
    return { dryRun, count: deliveryIds.length, deliveryIds, hasMore: found.length > limit };
  }

  /**
   * Resends and audits those that still match the filter. Resolves to them, in the state that they
   * had before.
   */
  private resend(by: Caller, ids: string[], filter?: DeliveryFilter): Promise<AddressedDelivery[]> {
    return this.database.transaction(async (tx) => {
      const deliveries = await this.search.redeliver(tx, ids, filter);
      const records = deliveries.map(({ id, taskId, state }): AuditRecord => ({
        actor: by.id,
        action: 'delivery.retry',
        taskId,
        details: { deliveryId: id, was: state },
      }));
      await this.audit.record(tx, records);
      return deliveries;
    });
  }
}

function filterOf(dto: DeliveryFilterDto): DeliveryFilter {
  const { taskId, state, agent, tenant, caller: callerId, receiver, listener } = dto;
  return { taskId, state, agent, tenant, callerId, listener, host: receiver && hostOf(receiver) };
}

function hostOf(receiver: string): string {
  const url = receiver.includes('://') ? receiver : `https://${receiver}`;
  if (URL.canParse(url)) return new URL(url).host;
  throw new BadRequestException([
    'receiver must be a host or an origin, such as hooks.example.com',
  ]);
}

/**
 * Cuts a webhook's URL down to its origin, since receivers often put a key in the path or the
 * query.
 */
function withoutSecrets(delivery: AddressedDelivery): AddressedDelivery {
  return { ...delivery, url: delivery.url && new URL(delivery.url).origin };
}
