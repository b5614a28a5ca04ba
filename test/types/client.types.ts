import type { FinishReason, RemoteAgent } from 'nest-a2a/client';
import type { AgentTester, RemoteResult } from 'nest-a2a/testing';

// Only compiled. A program that covers each reason must go on compiling.
const LABELS: Record<FinishReason, string> = {
  stop: 'Done',
  suspended: 'Paused',
  failed: 'Failed',
  canceled: 'Canceled',
  rejected: 'Rejected',
};

export async function label(agent: RemoteAgent): Promise<string> {
  return LABELS[(await agent.generate('Hi')).finishReason];
}

export async function isWaiting(tester: AgentTester): Promise<boolean> {
  const result: RemoteResult = await tester.send('Hi');
  return result.finishReason === 'waiting';
}
