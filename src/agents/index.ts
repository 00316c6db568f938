export { AGENT_CONFIG_FILES, AGENT_TOOL_FILES } from './adapters/index.ts';
export { runAgent } from './run-agent.ts';
export { describeAgent } from './describe-abilities.ts';
export { agentKeyNames } from './environment.ts';
export { inspectAgent } from './inspect-installation.ts';
export { AGENT_NAMES } from './adapter-names.ts';
