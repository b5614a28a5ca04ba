export type { FinishReason, RemoteResult } from '../client/remote/types.js';
export {
  AgentTester,
  type TestAnswerOptions,
  type TestModuleFactory,
  type TestSendOptions,
} from './agent-tester.js';
