import { hash } from 'node:crypto';

/** MCP allows 128 characters and a dot, but the models' APIs, to which clients pass names on, do not. */
const MAX_LENGTH = 64;
const HASH_LENGTH = 8;

export function toolName(agent: string, skill: string): string {
  const name = `${agent}_${skill}`.replaceAll('.', '_');
  if (name.length <= MAX_LENGTH) return name;
  const digest = hash('sha256', `${agent}/${skill}`).slice(0, HASH_LENGTH);
  return `${name.slice(0, MAX_LENGTH - HASH_LENGTH - 1)}_${digest}`;
}
