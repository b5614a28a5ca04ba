import {
  A2AAgent,
  InjectRemoteAgent,
  Run,
  Skill,
  TaskFailedError,
  TaskRejectedError,
  type SkillRun,
} from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';
import { cityOf } from '../cities.js';

@A2AAgent({ id: 'travel', name: 'Travel', description: 'Plans a trip with other agents.' })
export class TravelAgent {
  constructor(
    @InjectRemoteAgent('weather') private readonly weather: RemoteAgent,
    @InjectRemoteAgent('booking') private readonly booking: RemoteAgent,
  ) {}

  @Skill({
    description: 'Shows the forecast for a city, then books a flight there.',
    examples: ['Plan a trip to Rome'],
  })
  async plan(@Run() run: SkillRun): Promise<string> {
    const city = await cityOf(run);
    // The forecast streams through to our caller. The trip goes ahead without one.
    await run.delegate('forecast', this.weather, `The weather in ${city}`, { stream: true });

    // The booking agent's question pauses this task too, and the answer is passed down.
    const flight = await run.delegate('flight', this.booking, `Book a flight to ${city}`);
    if (flight.finishReason === 'rejected') throw new TaskRejectedError(flight.statusText);
    if (flight.finishReason !== 'stop') throw new TaskFailedError('No flight could be booked.');
    return flight.text;
  }
}
