export type { MemoryOptions } from './messages.js';
export { durableModel, type DurableModelOptions } from './model/durable-model.js';
export { durableSteering, type Steering, type SteeringOptions } from './steering.js';
export { streamAgent, type StreamAgentOptions } from './stream-agent.js';
export type { AgentTimeout } from './timeouts.js';
export { agentTool, type AgentToolOptions, type Subagent } from './tools/agent-tool.js';
export { durableTools, type DurableToolsOptions } from './tools/durable-tools.js';
