import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { ForbiddenException, InternalServerErrorException } from '@nestjs/common';
import { IsInt, IsString } from 'class-validator';
import {
  A2AAgent,
  Input,
  Run,
  Skill,
  SkillRouter,
  TaskFailedError,
  TaskRejectedError,
} from 'nest-a2a';
import { Observable, of } from 'rxjs';
import { z } from 'zod';
import { startApp } from '../support/app.js';
import { until } from '../support/until.js';
import { message, outputsOf, stateOf, statusText } from '../support/wire.js';

class TripDto {
  @IsString() to: string;
  @IsInt() seats: number;
}

const closed = new Set();
const ERRORS = {
  rejected: new TaskRejectedError('Not today.'),
  failed: new TaskFailedError('Sold out.'),
  forbidden: new ForbiddenException('Members only.'),
  internal: new InternalServerErrorException('password=hunter2'),
  plain: new Error('password=hunter2'),
};

@A2AAgent({ id: 'kinds', name: 'Kinds', description: 'Returns every kind of value.' })
class KindsAgent {
  @Skill({ description: 'Text.', default: true }) echo(@Input() text: string) {
    return text;
  }
  @Skill({ description: 'Data.' }) dto(@Input() trip: TripDto) {
    return { trip, isDto: trip instanceof TripDto };
  }
  @Skill({ description: 'Schema.' }) zod(@Input(z.object({ n: z.number() })) { n }) {
    return n * 2;
  }
  @Skill({ description: 'Nothing.' }) nothing() {}
  @Skill({ description: 'Chunks.' }) async *generator() {
    yield* ['a', '', 'b', 'c'];
  }
  @Skill({ description: 'Chunks.' }) observable() {
    return of('a', 'b', 'c');
  }
  @Skill({ description: 'Endless.' }) async *endless(@Run() run) {
    try {
      for (;;) yield await sleep(5, '.');
    } finally {
      closed.add(run.taskId);
    }
  }
  @Skill({ description: 'Endless.' }) silent(@Run() run) {
    return new Observable((subscriber) => {
      subscriber.next('.');
      return () => closed.add(run.taskId);
    });
  }
  @Skill({ description: 'Files.' }) async files(@Run() run) {
    await run.progress('Copying.');
    await run.artifact({ name: 'copy', parts: run.files });
    return run.stream('notes', () => of('do', 'ne'));
  }
  @Skill({ description: 'Direct.', reply: 'message' }) async *direct(@Input() text: string) {
    yield* ['You said ', text];
  }
  @Skill({ description: 'Direct.', reply: 'message' }) directStep(@Run() run) {
    return run.step('x', () => 1).catch((error) => error.message);
  }
  @Skill({ description: 'Throws.' }) throws(@Input() name: string) {
    throw ERRORS[name];
  }
  @Skill({ description: 'Images.', inputModes: ['image/*'] }) images() {}
}

@A2AAgent({ id: 'routed', name: 'Routed', description: 'Routes by text.' })
class RoutedAgent {
  @SkillRouter() async route({ parts }) {
    return ['left', 'right'].find((id) => parts[0].text.includes(id));
  }
  @Skill({ description: 'Left.' }) left() {
    return 'L';
  }
  @Skill({ description: 'Right.', id: 'right' }) other() {
    return 'R';
  }
}

let server, kinds, routed;
beforeAll(async () => {
  server = await startApp({ providers: [KindsAgent, RoutedAgent] });
  kinds = server.agent('kinds');
  routed = server.agent('routed');
});
afterAll(() => server.close());

describe('what a skill returns', () => {
  test.each([
    ['echo', 'hello', ['hello']],
    ['dto', { to: 'Oslo', seats: 2 }, [{ trip: { to: 'Oslo', seats: 2 }, isDto: true }]],
    [
      'dto',
      '\uFEFF {"to": "Oslo",\r\n"seats": 2}',
      [{ trip: { to: 'Oslo', seats: 2 }, isDto: true }],
    ],
    ['zod', { n: 0 }, [0]],
    ['nothing', 'x', []],
    ['generator', 'x', ['abc']],
    ['observable', 'x', ['abc']],
  ])('%s of %j is stored as %j', async (skill, input, outputs) => {
    const task = await kinds.send(input, { skill });
    expect([stateOf(task), outputsOf(task)]).toEqual(['COMPLETED', outputs]);
    expect(await kinds.get(task.id)).toEqual(task);
  });

  test('chunks stream as appends to one artifact, without the empty one', async () => {
    const params = { message: message('x', { metadata: { skillId: 'generator' } }) };
    const events = await (await kinds.stream('SendStreamingMessage', params)).read();
    const updates = events.flatMap(({ result }) => result.artifactUpdate ?? []);
    expect(updates.map(({ artifact, append }) => [artifact.parts, append])).toEqual([
      [[{ text: 'a' }], false],
      [[{ text: 'b' }], true],
      [[{ text: 'c' }], true],
    ]);
    expect(new Set(updates.map(({ artifact }) => artifact.artifactId)).size).toBe(1);
    expect(updates.at(-1).lastChunk).toBe(true);
  });

  test.each(['endless', 'silent'])('a cancel closes the %s source', async (skill) => {
    const { id } = await kinds.start('x', { skill });
    await until(async () => (await kinds.get(id)).artifacts);
    expect(stateOf(await kinds.call('CancelTask', { id }))).toBe('CANCELED');
    await until(() => closed.has(id));
  });

  test('files pass through, beside progress and further artifacts', async () => {
    const files = [
      { raw: 'aGk=', filename: 'hi.txt', mediaType: 'text/plain' },
      { url: 'https://files.test/a.png' },
    ];
    const params = { message: message([{ text: 'x' }, ...files]), metadata: { skillId: 'files' } };
    const events = await (await kinds.stream('SendStreamingMessage', params)).read();
    expect(statusText(events[1].result.statusUpdate)).toBe('Copying.');
    expect((await kinds.get(events[0].result.task.id)).artifacts).toMatchObject([
      { name: 'copy', parts: files },
      { name: 'notes', parts: [{ text: 'done' }] },
      { parts: [{ text: 'done' }] },
    ]);
  });

  test('a direct reply makes no task, and can take no step', async () => {
    const before = await server.sql('SELECT count(*) FROM $schema.task');
    expect(await kinds.send('hi', { skill: 'direct', contextId: 'c' })).toMatchObject({
      role: 'ROLE_AGENT',
      contextId: 'c',
      parts: [{ text: 'You said hi' }],
    });
    const params = { message: message('hi'), metadata: { skillId: 'directStep' } };
    const events = await (await kinds.stream('SendStreamingMessage', params)).read();
    expect(events.map(({ result }) => result.message.parts[0].text)).toEqual([
      expect.stringMatching(/needs a task/),
    ]);
    expect(await server.sql('SELECT count(*) FROM $schema.task')).toEqual(before);
  });

  test('any text round-trips', async () => {
    const text = 'nul \0 lone \ud800 \'; DROP TABLE task; -- \\u0000 {"a",b} 🎈\r\n';
    const task = await kinds.get((await kinds.send(text, { metadata: { [text]: text } })).id);
    expect(outputsOf(task)).toEqual([text]);
    expect(task.history[0]).toMatchObject({ parts: [{ text }], metadata: { [text]: text } });
  });
});

describe('what a skill throws', () => {
  test.each([
    ['rejected', 'REJECTED', 'Not today.'],
    ['failed', 'FAILED', 'Sold out.'],
    ['forbidden', 'FAILED', 'Members only.'],
    ['internal', 'FAILED', 'The agent failed with an internal error.'],
    ['plain', 'FAILED', 'The agent failed with an internal error.'],
  ])('a %s error leaves the task %s', async (name, state, text) => {
    const task = await kinds.send(name, { skill: 'throws' });
    expect([stateOf(task), statusText(task)]).toEqual([state, text]);
    expect(JSON.stringify(task)).not.toContain('hunter2');
  });

  test("an internal error's cause goes to the log, with the task's id", async () => {
    const { id } = await kinds.send('plain', { skill: 'throws' });
    expect(server.logs.find((line) => line.includes(id))).toContain('hunter2');
  });
});

describe('input', () => {
  test.each([
    ['dto', { to: 'Oslo', seats: '2' }, /seats must be an integer/],
    ['dto', 'to Oslo', /must be a JSON object/],
    ['dto', { constructor: 'x' }, /to must be a string/],
    ['zod', { n: 'x' }, /n: /],
  ])('%s refuses %j before a task is made', async (skill, input, problem) => {
    const contextId = crypto.randomUUID();
    await expect(kinds.send(input, { skill, contextId })).rejects.toMatchObject({
      code: -32602,
      message: expect.stringMatching(problem),
    });
    expect((await kinds.call('ListTasks', { contextId })).totalSize).toBe(0);
  });

  test('a media type is refused only where input modes are declared', async () => {
    const part = (mediaType) => [{ raw: 'aGk=', mediaType }];
    await expect(kinds.send(part('audio/wav'), { skill: 'images' })).rejects.toMatchObject({
      code: -32005,
    });
    expect(stateOf(await kinds.send(part('Image/PNG; q=1'), { skill: 'images' }))).toBe(
      'COMPLETED',
    );
    expect(stateOf(await kinds.send(part('audio/wav')))).toBe('COMPLETED');
  });
});

describe('choosing a skill', () => {
  test("the message's skillId comes before the request's, and that before the router", async () => {
    const run = async (fields) => outputsOf(await routed.send('go left', fields));
    expect(await run({})).toEqual(['L']);
    expect(await run({ skill: 'right' })).toEqual(['R']);
    expect(await run({ skill: 'right', metadata: { skillId: 'left' } })).toEqual(['L']);
  });

  test("another agent's skill, or none at all, is refused with the ids to use", async () => {
    await expect(routed.send('x', { skill: 'echo' })).rejects.toThrow('must be one of left, right');
    await expect(routed.send('nowhere')).rejects.toThrow('one of left, right');
  });

  test("one agent does not see another's tasks", async () => {
    const { id } = await kinds.send('x');
    await expect(routed.get(id)).rejects.toMatchObject({ code: -32001 });
  });
});
