import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Injectable, UnprocessableEntityException, UsePipes, ValidationPipe } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { Transform, Type } from 'class-transformer';
import { IsInt, IsOptional, IsString, ValidateNested } from 'class-validator';
import { A2AAgent, A2ATasksService, Input, Skill } from 'nest-a2a';
import { startApp } from '../support/app.js';
import { jwtAuth, tokenFor } from '../support/tokens.js';
import { outputsOf } from '../support/wire.js';
import { NotesController } from './support/host.js';

const description = 'A skill.';
const STRICT = { whitelist: true, forbidNonWhitelisted: true };

class Payee {
  @IsString() name: string;
}

class Claim {
  @IsInt() amount: number;
  @IsOptional() @ValidateNested() @Type(() => Payee) payee?: Payee;
}

class Price {
  @Transform(({ value }) => value * 100) @IsInt() cents: number;
}

@Injectable()
class StrictPipe extends ValidationPipe {
  constructor() {
    super({ ...STRICT, exceptionFactory: () => new UnprocessableEntityException('not a claim') });
  }
}

@A2AAgent({ id: 'claims', name: 'Claims', description })
class ClaimsAgent {
  @Skill({ description }) @UsePipes(new ValidationPipe(STRICT)) strict(@Input() claim: Claim) {
    return claim;
  }
  @Skill({ description }) @UsePipes(ValidationPipe) lenient(@Input() claim: Claim) {
    return claim;
  }
  @Skill({ description, extendedCardOnly: true }) hidden() {}
  @Skill({ description, extendedCardOnly: true })
  @UsePipes(new ValidationPipe({ ...STRICT, validateCustomDecorators: true }))
  price(@Input() price: Price) {
    return price;
  }
}

@A2AAgent({ id: 'audits', name: 'Audits', description, default: true })
@UsePipes(StrictPipe)
class AuditsAgent {
  @Skill({ description }) audit(@Input() claim: Claim) {
    return claim;
  }
}

let host, claims, audits;
beforeAll(async () => {
  host = await startApp({
    providers: [ClaimsAgent, { provide: AuditsAgent, useFactory: () => new AuditsAgent() }],
    controllers: [NotesController],
    options: { auth: jwtAuth, admin: { scope: 'admin' }, approvals: true, root: true },
  });
  claims = host.agent('claims', { token: await tokenFor('ann') });
  audits = host.agent('audits', { token: await tokenFor('bo') });
});
afterAll(() => host.close());

describe('a ValidationPipe on a skill', () => {
  const taskCount = async () => (await host.sql('SELECT id FROM $schema.task')).length;

  test.each([
    [{ amount: 5, ammount: 50 }, 'property ammount should not exist'],
    ['{"amount": 5, "ammount": 50}', 'property ammount should not exist'],
    [{ amount: 5, payee: { name: 'Acme', iban: 'x' } }, 'payee.property iban should not exist'],
  ])('refuses the unknown field in %j, and makes no task', async (input, problem) => {
    const before = await taskCount();
    await expect(claims.send(input, { skill: 'strict' })).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining(problem),
    });
    expect(await taskCount()).toBe(before);
  });

  test('lets a known shape through, and drops unknown fields where it does not forbid them', async () => {
    const claim = { amount: 5, payee: { name: 'Acme' } };
    expect(outputsOf(await claims.send(claim, { skill: 'strict' }))).toEqual([claim]);
    expect(outputsOf(await claims.send({ ...claim, x: 1 }, { skill: 'lenient' }))).toEqual([claim]);
  });

  test('converts nothing twice with validateCustomDecorators, and still refuses', async () => {
    const options = { skill: 'price' };
    expect(outputsOf(await claims.send({ cents: 2 }, options))).toEqual([{ cents: 200 }]);
    await expect(claims.send({ cents: 2, x: 1 }, options)).rejects.toThrow('x should not exist');
  });

  test("applies as a class on the agent, with its own error, and to the app's own sends", async () => {
    const data = { amount: 5, x: 1 };
    await expect(audits.send(data)).rejects.toThrow('not a claim');
    const sent = host.app.get(A2ATasksService).send({ agent: 'audits', data });
    await expect(sent).rejects.toThrow('not a claim');
  });
});

test('an agent with several skills and no default lists its public ones to a message that names none', async () => {
  await expect(claims.send({ amount: 5 })).rejects.toMatchObject({
    code: -32602,
    message: 'This agent has several skills. Set metadata.skillId to one of strict, lenient.',
  });
});

test("the app's Swagger document has its own routes only", () => {
  const { paths } = SwaggerModule.createDocument(host.app, new DocumentBuilder().build());
  expect(Object.keys(paths).sort()).toEqual(['/a2a/settings', '/health', '/notes']);
});
