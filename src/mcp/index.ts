/**
 * Serves the app's skills as MCP tools. It needs `@modelcontextprotocol/server`.
 *
 * @packageDocumentation
 */
export { A2AMcpModule } from './mcp.module.js';
export type { A2AMcpOptions } from './mcp.options.js';
