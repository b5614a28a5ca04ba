import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import { Exclude, Expose, plainToInstance, Transform, Type } from 'class-transformer';
import { IsDate, IsObject, IsOptional, IsString, ValidateNested } from 'class-validator';
import { A2AAgent, A2AError, A2ATasksService, Input, Run, Skill } from 'nest-a2a';
import { checkDto, dtoJsonSchema } from '../../src/agents/dto.js';
import { ThrowsHttpErrors } from '../../src/tasks/http-errors.js';
import { startApp } from '../support/app.js';
import { outputsOf } from '../support/wire.js';
import { PLATFORMS, postJson } from './support/host.js';

class UserDto {
  @Expose({ name: 'first_name' }) @IsString() firstName: string;
  @Exclude() @IsOptional() @IsString() role?: string;
}

@A2AAgent({ id: 'users', name: 'Users', description: 'Signs users up.' })
class UsersAgent {
  @Skill({ description: 'Signs up.' }) async signUp(@Input() user: UserDto, @Run() run) {
    return { user, friend: await run.suspend('friend', { prompt: 'Who else?', schema: UserDto }) };
  }
}

@Controller('tasks')
class TasksController {
  constructor(private readonly tasks: A2ATasksService) {}
  @Get(':id') get(@Param('id') id) {
    return this.tasks.get(id);
  }
  @Post(':id/answer') answer(@Param('id') id, @Body() data) {
    return this.tasks.answer(id, { data });
  }
  @Post(':id/cancel') cancel(@Param('id') id) {
    return this.tasks.cancel(id);
  }
  @Post(':id/remote') remote() {
    throw new A2AError('UNAUTHENTICATED', 'A remote agent refused our token.');
  }
}

describe.each(PLATFORMS)('on %s', (_, adapter) => {
  let server, users;
  beforeAll(async () => {
    server = await startApp({
      providers: [UsersAgent],
      controllers: [TasksController],
      adapter: adapter(),
    });
    users = server.agent('users');
  });
  afterAll(() => server?.close());
  const post = (id, action, body = {}) => postJson(`${server.url}/tasks/${id}/${action}`, body);

  test('an excluded field reaches a skill neither as input nor as an answer', async () => {
    const paused = await users.send({ first_name: 'Ann', role: 'admin' });
    const done = await users.answer(paused, { first_name: 'Bob', role: 'admin' });
    expect(outputsOf(done)).toEqual([{ user: { firstName: 'Ann' }, friend: { firstName: 'Bob' } }]);
  });

  test("the errors of A2ATasksService have their status in the host's controller", async () => {
    const { id } = await users.send({ first_name: 'Ann' });
    const friend = { first_name: 'Bob' };
    expect((await fetch(`${server.url}/tasks/unknown`)).status).toBe(404);
    expect((await post('unknown', 'answer', friend)).status).toBe(404);
    expect((await post(id, 'answer', { first_name: 1 })).status).toBe(400);
    expect((await post(id, 'answer', friend)).status).toBe(201);
    const second = await post(id, 'answer', friend);
    expect([second.status, await second.json()]).toEqual([
      409,
      { statusCode: 409, message: expect.stringMatching(/ended|already answered/) },
    ]);
    const tasks = server.app.get(A2ATasksService);
    await tasks.wait(id);
    expect((await post(id, 'cancel')).status).toBe(409);

    const error = await tasks.answer(id, { data: friend }).catch((thrown) => thrown);
    expect(error.constructor).toBe(A2AError);
    expect(error).toMatchObject({ reason: 'UNSUPPORTED_OPERATION', code: -32004 });
  });

  test('a task that the app starts with both text and data gets both', async () => {
    const data = { first_name: 'Ann' };
    const { history } = await server.app.get(A2ATasksService).start({ text: 'Sign up.', data });
    expect(history[0].parts).toEqual([{ text: 'Sign up.' }, { data }]);
  });

  test("an A2AError from elsewhere is not passed off as the host's own status", async () => {
    expect((await post('any', 'remote')).status).toBe(500);
  });
});

test('a method that throws at once, or while it streams, gives the status too', async () => {
  const conflict = () => new A2AError('UNSUPPORTED_OPERATION', 'Too late.');
  @ThrowsHttpErrors()
  class Service {
    now() {
      throw conflict();
    }
    async *events() {
      yield 1;
      throw conflict();
    }
  }
  expect(() => new Service().now()).toThrow(expect.objectContaining({ statusCode: 409 }));
  const events = new Service().events();
  expect((await events.next()).value).toBe(1);
  await expect(events.next()).rejects.toMatchObject({ statusCode: 409 });
});

describe('a DTO', () => {
  async function read(dto, json): Promise<any> {
    const before = JSON.stringify(json);
    const { instance, problems } = await checkDto(dto, json);
    expect(problems).toEqual([]);
    expect(JSON.stringify(json)).toBe(before);
    return instance;
  }

  class PetDto {
    @IsString() name: string;
  }
  class DogDto extends PetDto {
    @Exclude() @IsOptional() role?: string;
  }
  @Exclude()
  class ListedDto {
    @Expose() @IsString() name: string;
    @IsOptional() role?: string;
  }
  const discriminator = { property: 'kind', subTypes: [{ name: 'dog', value: DogDto }] };
  class TeamDto {
    @Exclude() @IsString() role = 'member';
    @Exclude() @Expose({ name: 'level' }) @IsOptional() rank?: string;
    @Expose({ groups: ['staff'] }) @IsOptional() grade?: string;
    @Expose() id?: string;
    @Exclude({ toPlainOnly: true }) @IsOptional() @IsString() password?: string;
    @IsOptional() @ValidateNested() untyped?: UserDto;
    @IsOptional() @ValidateNested() @Type(() => ListedDto) listed?: ListedDto[];
    @IsOptional() @Type(() => UserDto) byName?: Map<string, UserDto>;
    @IsOptional() @Type(() => PetDto, { discriminator }) pet?: PetDto;
    @IsOptional() @Transform(({ value }) => JSON.parse(value)) parsed?: UserDto;
    @IsOptional() @Transform(({ obj }) => obj.raw) raw?: UserDto;
    @Expose({ name: 'the_lead' })
    @IsOptional()
    @ValidateNested()
    @Type(() => UserDto)
    lead?: UserDto;
    @IsOptional() @IsObject() extra?: object;
  }

  test('keeps out what it excludes or does not declare, however that is nested', async () => {
    const user = { first_name: 'Ann', role: 'admin', stray: 'admin' };
    const named = { name: 'Rex', role: 'admin', stray: 'admin' };
    const team = await read(TeamDto, {
      ...Object.fromEntries(['role', 'rank', 'level', 'grade', 'id'].map((key) => [key, 'admin'])),
      password: 'secret',
      untyped: user,
      listed: [named],
      byName: { ann: user },
      pet: { ...named, kind: 'dog' },
      parsed: JSON.stringify(user),
      raw: user,
      the_lead: user,
    });
    const ann = { firstName: 'Ann' };
    expect({ ...team, byName: [...team.byName] }).toEqual({
      role: 'member',
      password: 'secret',
      untyped: ann,
      listed: [{ name: 'Rex' }],
      byName: [['ann', ann]],
      pet: { name: 'Rex' },
      parsed: ann,
      raw: ann,
      lead: ann,
    });
    expect(team.pet).toBeInstanceOf(DogDto);
  });

  test('is converted as plainToInstance converts it', async () => {
    class PriceDto {
      @IsString() currency: string;
      @Transform(({ value, obj }) => `${value} ${obj.currency}`) @IsString() amount: string;
    }
    class OrderDto {
      @Expose({ name: 'placed_at' }) @Type(() => Date) @IsDate() placedAt: Date;
      @Type(() => PriceDto) @ValidateNested() price: PriceDto;
      @Type(() => PriceDto)
      @Transform(({ value }) => value.toReversed())
      @ValidateNested()
      lines: PriceDto[];
      @Type((given) => (given.object.tags.dog ? DogDto : PetDto)) @ValidateNested() pet: PetDto;
      @IsObject() tags: object;
      @Expose() @Transform(({ obj }) => Object.keys(obj.tags).join()) summary: string;
    }
    const price = (amount) => ({ amount, currency: 'EUR' });
    const json = {
      placed_at: '2026-01-31T09:00:00Z',
      price: price(3),
      lines: [price(1), price(2)],
      pet: { name: 'Rex' },
      tags: { dog: true, gift: true },
    };
    const order = await read(OrderDto, json);
    expect(order).toStrictEqual(plainToInstance(OrderDto, json));
    expect([order.lines[0].amount, order.summary]).toEqual(['2 EUR', 'dog,gift']);
  });

  test('passes free-form JSON on unchanged', async () => {
    const text = '{"constructor":"x","toString":1,"__proto__":{"a":1}}';
    const { extra } = await read(TeamDto, {
      extra: JSON.parse(text),
      constructor: 'x',
      parsed: 'null',
    });
    expect(JSON.stringify(extra)).toBe(text);
  });

  test('still reads a renamed field under its own name', async () => {
    expect(await read(UserDto, { firstName: 'Ann' })).toEqual({ firstName: 'Ann' });
  });

  test('shows on the card exactly the fields that it takes', () => {
    const { properties }: any = dtoJsonSchema(TeamDto);
    expect(Object.keys(properties).join()).toBe(
      'password,untyped,listed,byName,pet,parsed,raw,the_lead,extra',
    );
    expect(properties.the_lead.required).toEqual(['first_name']);
    expect(Object.keys(dtoJsonSchema(ListedDto).properties)).toEqual(['name']);
  });
});
