import { Injectable, Logger } from '@nestjs/common';
import { Column, Entity, PrimaryGeneratedColumn, type EntityManager } from 'typeorm';
import type { Sum } from './invoice.dto.js';

@Entity('ledger_entry')
export class LedgerEntry {
  @PrimaryGeneratedColumn() id!: number;
  @Column('text') invoice!: string;
  @Column('int') amount!: number;
}

/** What the company owes. Entries are never changed: a mistake gets an opposite one. */
@Injectable()
export class Ledger {
  private readonly logger = new Logger('Ledger');

  book(manager: EntityManager, { number, amount }: Sum): Promise<LedgerEntry> {
    this.logger.log(`Booking ${amount} for ${number}`);
    return manager.save(manager.create(LedgerEntry, { invoice: number, amount }));
  }

  async reverse(manager: EntityManager, { invoice, amount }: LedgerEntry): Promise<void> {
    this.logger.log(`Reversing ${amount} for ${invoice}`);
    await manager.insert(LedgerEntry, { invoice, amount: -amount });
  }
}
