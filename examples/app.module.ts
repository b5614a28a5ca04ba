import { Module, type DynamicModule } from '@nestjs/common';
import { A2AModule } from 'nest-a2a';
import { A2AMcpModule } from 'nest-a2a/mcp';
import { AssistantAgent } from './assistant/assistant.agent.js';
import { ChatController } from './assistant/chat.controller.js';
import { modelProvider } from './assistant/model.js';
import { BookingAgent } from './booking/booking.agent.js';
import { FlightsService } from './booking/flights.service.js';
import { BankController } from './invoice/bank.controller.js';
import { Bank } from './invoice/bank.js';
import { ComplianceAgent } from './invoice/compliance.agent.js';
import { InvoiceAgent } from './invoice/invoice.agent.js';
import { Ledger, LedgerEntry } from './invoice/ledger.js';
import { LettersController } from './refund/letters.controller.js';
import { Letters } from './refund/letters.js';
import { RefundAgent } from './refund/refund.agent.js';
import { database, encryptionKey, origin, prefix } from './settings.js';
import { ADMIN_SCOPE, jwt, tokenFor } from './tokens.js';
import { TravelAgent } from './travel/travel.agent.js';
import { WeatherAgent } from './weather/weather.agent.js';

/** One of this app's own agents, called over HTTP as any other would be, in the caller's name. */
function remote(agent: string): DynamicModule {
  return A2AModule.forRemote({
    name: agent,
    url: `${origin}${prefix}/.well-known/${agent}/agent-card.json`,
    headers: async ({ caller }) => ({
      Authorization: caller && `Bearer ${await tokenFor(caller.id)}`,
    }),
  });
}

@Module({
  imports: [
    A2AModule.forRoot({
      // A real app makes its tables with migrations of its own.
      database: { ...database, entities: [LedgerEntry], synchronize: true },
      encryptionKey,
      auth: { jwt },
      admin: { scope: ADMIN_SCOPE },
      approvals: true,
    }),
    A2AMcpModule.forRoot(),
    remote('weather'),
    remote('booking'),
  ],
  controllers: [BankController, ChatController, LettersController],
  providers: [
    WeatherAgent,
    BookingAgent,
    FlightsService,
    TravelAgent,
    InvoiceAgent,
    ComplianceAgent,
    Ledger,
    Bank,
    RefundAgent,
    Letters,
    AssistantAgent,
    modelProvider,
  ],
})
export class AppModule {}
