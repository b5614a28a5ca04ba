import { Injectable, Logger } from '@nestjs/common';
import type { Sum } from './invoice.dto.js';

/** A pretend bank. It never calls back by itself: you do that for it, with the printed curl line. */
@Injectable()
export class Bank {
  private readonly logger = new Logger('Bank');

  /** A real bank takes the key too, and makes one transfer however often it is called with it. */
  transfer({ number, amount }: Sum, reference: string, idempotencyKey: string): void {
    this.logger.log(`Transferring ${amount} for ${number} as ${reference} (key ${idempotencyKey})`);
  }
}
