#!/usr/bin/env node
import { createRequire } from 'node:module';
import { printError } from './terminal.js';

interface Command {
  usage: string;
  summary: string;
  /** Loaded on use, so that `card` and `chat` need neither Nest nor a database driver. */
  load(): Promise<(args: string[]) => Promise<void>>;
}

const AGENT_ARGUMENTS = '<url> [--token TOKEN] [--protocol 0.3|1.0] [--endpoint URL] [--jwks URL]';

const COMMANDS: Record<string, Command> = {
  card: {
    usage: AGENT_ARGUMENTS,
    summary: "Prints an agent's card. TOKEN defaults to A2A_TOKEN.",
    load: async () => (await import('./card.command.js')).card,
  },
  chat: {
    usage: AGENT_ARGUMENTS,
    summary: 'Talks to an agent, one message a line. TOKEN defaults to A2A_TOKEN.',
    load: async () => (await import('./chat.command.js')).chat,
  },
  keygen: {
    usage: '[--alg ES256] [--kid ID]',
    summary: 'Prints a new private key for signing cards.',
    load: async () => (await import('./keygen.command.js')).keygen,
  },
  migrate: {
    usage: '[--url URL] [--database FILE] [--schema a2a] [--sql]',
    summary:
      'Migrates the database, or with --sql prints the SQL. URL defaults to DATABASE_URL.\n' +
      '      FILE is a module that exports "database": { url, ssl, password }.',
    load: async () => (await import('./migrate.command.js')).migrate,
  },
};

function help(commands: [string, Command][]): string {
  const entries = commands.map(
    ([name, { usage, summary }]) => `  nest-a2a ${name} ${usage}\n      ${summary}\n`,
  );
  return `Usage:\n${entries.join('')}${commands.length > 1 ? '  nest-a2a --version\n' : ''}`;
}

async function main([name, ...args]: string[]): Promise<void> {
  const all = Object.entries(COMMANDS);
  const found = all.find(([candidate]) => candidate === name);
  if (name === undefined) {
    process.stderr.write(help(all));
    process.exitCode = 1;
  } else if (name === 'help' || [name, ...args].some((arg) => arg === '--help' || arg === '-h')) {
    process.stdout.write(help(found ? [found] : all));
  } else if (name === '--version' || name === '-v') {
    const { version } = createRequire(import.meta.url)('nest-a2a/package.json') as {
      version: string;
    };
    process.stdout.write(`${version}\n`);
  } else if (found) {
    const run = await found[1].load();
    await run(args);
  } else {
    throw new Error(`Unknown command "${name}". Use one of: ${Object.keys(COMMANDS).join(', ')}.`);
  }
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` closes the pipe when it has seen enough.
  if (error.code === 'EPIPE') process.exit();
  printError(error);
  process.exit(1);
});

try {
  await main(process.argv.slice(2));
} catch (error) {
  printError(error);
  process.exitCode = 1;
}
