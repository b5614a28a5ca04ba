import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { AgentTester } from 'nest-a2a/testing';
import pg from 'pg';
import { Database } from '../../src/store/connection/database.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { ENCRYPTION_KEY } from '../support/encryption-key.js';
import { compileExamples } from './compile.js';

const GUIDE = 'docs/guides/deploys.md';

/** The guide's agent as it was before a deploy. The message names its first step. */
@A2AAgent({ id: 'claims', name: 'Claims', description: 'Settles claims.' })
class EarlierAgent {
  @Skill({ description: 'Pays.' }) async settle(@Run() run) {
    await run.step(run.text, () => {});
    await run.waitForSignal('settled');
  }
}

describeOnPostgres("the guide's CI job", () => {
  const name = `ci_${randomBytes(6).toString('hex')}`;
  const admin = new pg.Client(databaseUrl);
  let tester, job;

  beforeAll(async () => {
    const compiled = compileExamples('deploys-guide', [GUIDE]);
    await admin.connect();
    await admin.query(`CREATE DATABASE ${name}`);
    await admin.query(`CREATE ROLE ${name} LOGIN PASSWORD 'ci'`);
    const url = Object.assign(new URL(databaseUrl), { pathname: name });
    tester = await AgentTester.start(
      (a2a) => Test.createTestingModule({ imports: [a2a], providers: [EarlierAgent] }).compile(),
      { database: { url: url.href }, encryptionKey: ENCRYPTION_KEY },
    );
    const [, grants] = /```sql\n(.*?)```/s.exec(readFileSync(GUIDE, 'utf8'));
    await tester.module.get(Database).query(grants.replaceAll('TO ci', `TO ${name}`));
    const DATABASE_URL = Object.assign(url, { username: name, password: 'ci' }).href;
    const env = { ...process.env, DATABASE_URL, ENCRYPTION_KEY };
    job = () => promisify(execFile)(process.execPath, [compiled('check.js')], { env });
  });
  afterAll(async () => {
    await tester?.close();
    await admin.query(`DROP DATABASE ${name} WITH (FORCE)`).finally(() => admin.end());
  });

  test('passes while every task fits, and fails with the task that does not', async () => {
    await tester.send('pay');
    const { stdout } = await job();
    expect([stdout.includes('0 of 1 tasks'), stdout.includes('Paying')]).toEqual([true, false]);

    const { handle } = await tester.send('transfer');
    await expect(job()).rejects.toMatchObject({
      code: 1,
      stdout: expect.stringContaining('1 of 2 tasks'),
      stderr: expect.stringMatching(new RegExp(`${handle.taskId} DIVERGED .*"transfer"`)),
    });
  });
});
