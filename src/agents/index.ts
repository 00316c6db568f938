export { AGENT_CONFIG_FILES, AGENT_NAMES, AGENT_TOOL_FILES } from './adapters/index.ts';
export { callAgent } from './call-agent.ts';
export { describeAgent } from './describe.ts';
export { agentKeyNames } from './environment.ts';
export { inspectAgent } from './inspect.ts';
