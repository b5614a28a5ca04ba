// These are also exported under the client's names, so that a test can use either for what the
// tester gives.
export type {
  TestFinishReason as FinishReason,
  TestResult as RemoteResult,
} from './test-result.js';
export { AgentTester } from './agent-tester.js';
export type * from './tester-options.js';
export { FakeRemoteAgent, type FakeRemoteOptions } from './fake-remote-agent.js';
export type { FakeCall, FakeHandler, FakeQuestion, FakeRun } from './fake-task.js';
