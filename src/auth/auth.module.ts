import { Module } from '@nestjs/common';
import { A2ALibModule } from '../lib/lib.module.js';
import { Authenticator } from './authenticator.js';
import { CallerCards } from './caller-cards.js';

/** Says who made a request. */
@Module({
  imports: [A2ALibModule],
  providers: [Authenticator, CallerCards],
  exports: [Authenticator, CallerCards],
})
export class A2AAuthModule {}
