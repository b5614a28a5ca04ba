import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** Generates a Prisma client for these models as `generated/prisma/client.js` under the folder. */
export async function generatePrisma(folder: string, models: string) {
  mkdirSync(folder, { recursive: true });
  const file = join(folder, 'schema.prisma');
  const header = `generator client {\nprovider = "prisma-client-js"\noutput = "generated/prisma"\n}
    datasource db {\nprovider = "postgresql"\n}`;
  writeFileSync(file, `${header}\n${models}`);
  const cli = join(process.cwd(), 'node_modules/prisma/build/index.js');
  await promisify(execFile)(process.execPath, [cli, 'generate', '--no-hints', '--schema', file], {
    cwd: folder,
    // Generating does not run the schema engine, but would download it unless given some file for it.
    env: { ...process.env, CHECKPOINT_DISABLE: '1', PRISMA_SCHEMA_ENGINE_BINARY: process.execPath },
  });
}
