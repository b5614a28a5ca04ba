import { randomInt } from 'node:crypto';
import { Injectable, Logger } from '@nestjs/common';
import type { TripDto } from './booking.dto.js';

export interface Offer {
  flight: string;
  to: string;
  price: string;
}

export interface Ticket extends Offer {
  reference: string;
}

/** A pretend airline. It logs each call, so you can see that a resumed task repeats none. */
@Injectable()
export class FlightsService {
  private readonly logger = new Logger('Airline');

  cheapest({ to }: TripDto): Offer {
    const offer = { flight: `NA${randomInt(100, 1000)}`, to, price: `€${randomInt(60, 400)}` };
    this.logger.log(`Offered ${offer.flight} for ${offer.price}`);
    return offer;
  }

  /** A real airline takes the key too, and answers a repeated call with the first ticket. */
  book(offer: Offer, idempotencyKey: string): Ticket {
    const reference = idempotencyKey.slice(0, 6).toUpperCase();
    this.logger.log(`Booked ${offer.flight} for ${offer.price} as ${reference}`);
    return { ...offer, reference };
  }
}
