import { A2AClient } from '../client/index.js';
import { parseAgentArguments } from './agent-arguments.js';
import { printable } from './terminal.js';

/** Prints an agent's card as JSON, in the 1.0 data model. */
export async function card(args: string[]): Promise<void> {
  const agentCard = await new A2AClient(parseAgentArguments(args)).getAgentCard();
  process.stdout.write(`${printable(JSON.stringify(agentCard, null, 2))}\n`);
}
