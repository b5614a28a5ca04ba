// An app that is bundled whole, and run where there is no node_modules.
import assert from 'node:assert/strict';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Exclude, Expose, Type } from 'class-transformer';
import { IsBoolean, IsDate, IsInt } from 'class-validator';
import { A2AAgent, A2AModule, Input, Run, Skill, type SkillRun } from 'nest-a2a';
import { RemoteAgent } from 'nest-a2a/client';

/** A bundler may take another build of class-transformer than Node does. */
class Claim {
  @Expose({ name: 'total' }) @IsInt() amount!: number;
  @Type(() => Date) @IsDate() on!: Date;
  @Exclude() @IsBoolean() isChecked: boolean = false;
}

@A2AAgent({ id: 'claims', name: 'Claims', description: 'Pays claims.' })
class ClaimsAgent {
  @Skill({ description: 'Pays a claim once it is confirmed.' })
  async pay(@Input() claim: Claim, @Run() run: SkillRun): Promise<string> {
    await run.suspend('confirm', { prompt: 'Pay?' });
    const paid = await run.transaction('pay', async (manager) => {
      const [row] = await manager.query('SELECT $1::int AS amount', [claim.amount]);
      return row.amount as number;
    });
    return `${paid} for ${claim.on.getUTCFullYear()}, checked: ${claim.isChecked}`;
  }
}

const [database = '', schema, binding] = process.argv.slice(2);

@Module({
  imports: [
    A2AModule.forRoot({
      database: JSON.parse(database),
      schema,
      encryptionKey: 'a key that only the package check uses',
      auth: { verify: (token) => ({ id: token }) },
      admin: { scope: 'admin' },
      grpc: binding === 'GRPC' ? { address: '127.0.0.1:0' } : undefined,
    }),
  ],
  providers: [ClaimsAgent],
})
class AppModule {}

async function main(): Promise<void> {
  const app = await NestFactory.create(AppModule, { logger: ['error'] });
  await app.listen(0, '127.0.0.1');
  try {
    const url = await app.getUrl();
    const agent = new RemoteAgent({
      url,
      headers: { Authorization: 'Bearer claimant' },
      binding: binding === 'GRPC' ? binding : undefined,
    });
    const { handle } = await agent.generate({ total: 40, on: '2026-03-01', isChecked: true });
    const { text } = await agent.resumeGenerate('yes', { handle });
    assert.equal(text, '40 for 2026, checked: false');
    assert.equal((await fetch(`${url}/a2a-admin/console`)).status, 200);
  } finally {
    await app.close();
  }
  console.log('The bundled app paid its claim.');
}

void main();
