import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { UseGuards } from '@nestjs/common';
import { A2AAgent, Run, Skill } from 'nest-a2a';
import { Admin } from '../admin/support/admin.js';
import { useRig } from '../support/rig.js';
import { notebook, play, script, startScripts } from '../support/scripts.js';
import { databaseUrl, describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';

let isDeployed = false;
const description = 'Runs a script.';

@A2AAgent({ id: 'other', name: 'Other', description })
class OtherAgent {
  @Skill({ description, default: true })
  @UseGuards({ canActivate: () => !isDeployed })
  guarded(@Run() run) {
    return play(run);
  }

  @Skill({ description, onError: 'block' })
  careful(@Run() run) {
    return play(run);
  }
}

const rig = useRig({}, { providers: [OtherAgent] });
const QUICK = { replayGraceMs: 100 };
const check = async (body?) => (await rig.admin.post('tasks/check', { ...QUICK, ...body })).body;

async function asleep(skill, wire = rig.acme, fields?) {
  const task = await wire.start(script(skill), fields);
  await rig.unloaded(task);
  return task;
}

const renamed = (note) => async (run) => {
  await run.step(isDeployed ? 'transfer' : 'pay', note('paid'));
  await run.waitForSignal('go');
};

beforeEach(async () => {
  isDeployed = false;
  await rig.admin.post('tasks/cancel', { since: '2000-01-01' });
});

describe('a check', () => {
  test('names the tasks that a deploy would block, of every tenant, and changes nothing', async () => {
    const { notes, note } = notebook();
    const tasks = [await asleep(renamed(note)), await asleep(renamed(note), rig.globex)];
    const sound = await asleep((run) => run.sleep('nap', 3600_000));
    expect(await check()).toEqual({ checked: 3, problems: [] });

    isDeployed = true;
    const before = await Promise.all([...tasks, sound].map(rig.row));
    const message = expect.stringMatching(/no longer asks for the step "pay".*"transfer"/);
    const problems = tasks.map(({ id }) => ({ taskId: id, code: 'DIVERGED', message }));
    expect(await check()).toEqual({ checked: 3, problems });
    expect(await rig.tasks.check({ tenant: 'globex' }, QUICK)).toEqual({
      checked: 1,
      problems: [problems[1]],
    });
    expect([await Promise.all([...tasks, sound].map(rig.row)), notes]).toEqual([
      before,
      ['paid', 'paid'],
    ]);

    const [{ message: foretold }] = (await check()).problems;
    await rig.tasks.signal(tasks[0].id, 'go');
    expect((await rig.blocks(tasks[0])).message).toBe(foretold);
    isDeployed = false;
    expect(await check()).toEqual({ checked: 3, problems: [] });
  });

  test.each([
    [
      'a prompt',
      'DIVERGED',
      /Pay 100.*Pay 9000/,
      (run) => run.suspend('ok', { prompt: `Pay ${isDeployed ? 9000 : 100}?` }),
    ],
    [
      'an early return',
      'DIVERGED',
      /returned first/,
      (run) => isDeployed || run.waitForSignal('go'),
    ],
    [
      'an error',
      'REPLAY_FAILED',
      /No template/,
      async (run) => {
        if (isDeployed) throw new Error('No template.');
        await run.waitForSignal('go');
      },
    ],
  ])('finds %s', async (_what, code, message, skill) => {
    await asleep(skill);
    isDeployed = true;
    expect((await check()).problems).toMatchObject([
      { code, message: expect.stringMatching(message) },
    ]);
  });

  test('finds a guard that would now end a task, and an error that would block one', async () => {
    const other = rig.agent('other', { token: await tokenFor('ann') });
    await asleep((run) => run.waitForSignal('go'), other);
    const throws = async (run) => {
      const wait = run.waitForSignal('go');
      if (isDeployed) throw new TypeError('No template.');
      await wait;
    };
    await asleep(throws, other, { skill: 'careful' });
    isDeployed = true;
    expect((await check()).problems.map(({ code }) => code)).toEqual(['REFUSED', 'ERROR']);
  });

  test('enters no step, and so excuses what lies inside one', async () => {
    const { notes, note } = notebook();
    await asleep((run) =>
      run.step('outer', () => (note('entered')(), run.waitForSignal(isDeployed ? 'b' : 'a'))),
    );
    isDeployed = true;
    expect([await check(), notes]).toEqual([{ checked: 1, problems: [] }, ['entered']]);
  });

  test('reports its progress, over HTTP too, and can be stopped', async () => {
    await asleep(async (run) => {
      if (isDeployed) await sleep(1500);
      await run.waitForSignal('go');
    });
    isDeployed = true;
    const seen = [];
    const options = { replayGraceMs: 60_000 };
    await rig.tasks.check({}, { ...options, onProgress: (progress) => seen.push(progress) });
    expect([seen[0], seen.at(-1)]).toEqual(
      [0, 1].map((checked) => ({ checked, total: 1, problems: 0 })),
    );

    const headers = {
      Authorization: `Bearer ${rig.admin.token}`,
      Accept: 'text/event-stream',
      'Content-Type': 'application/json',
    };
    const reply = await fetch(`${rig.admin.url}/tasks/check`, {
      method: 'POST',
      headers,
      body: JSON.stringify(options),
    });
    expect(await reply.text()).toMatch(
      /^event: progress\ndata: {"checked":0,"total":1.*event: result\ndata: {"checked":1,"problems":\[\]}\n\n$/s,
    );
    await expect(
      rig.tasks.check({}, { signal: AbortSignal.abort(new Error('Enough.')) }),
    ).rejects.toThrow('Enough.');
  });

  test('takes the read-only scope, and no body', async () => {
    const as = async (scopes) =>
      new Admin(rig.admin.url, await tokenFor('ci', scopes)).post('tasks/check');
    expect([(await as(['a2a:read'])).status, (await as([])).status]).toEqual([200, 403]);
  });

  test.each([
    [{ state: 'failed' }, /state.*unfinished/],
    [{ agnet: 'script' }, /agnet/],
    [{ agent: 'Script' }, /agent is unknown: .*Script\/\*.*other\/guarded/],
    [{ skill: 'guard' }, /skill is unknown: .*\*\/guard/],
    [{ agent: 'script', skill: 'guarded' }, /skill is unknown: .*script\/guarded/],
  ])('refuses the filter %j', async (filter, message) => {
    const { status, text } = await rig.admin.post('tasks/check', filter);
    expect([status, text]).toEqual([400, expect.stringMatching(message)]);
    await expect(rig.tasks.check(filter)).rejects.toThrow(message);
  });
});

describeOnPostgres('a check in another app', () => {
  test('runs under a role that can only read, and finds a skill that is gone', async () => {
    const gone = await asleep(
      (run) => run.waitForSignal('go'),
      rig.agent('other', { token: await tokenFor('ann') }),
    );
    const changed = await asleep(renamed(notebook().note));
    const role = `reader_${randomBytes(4).toString('hex')}`;
    await rig.sql(`CREATE ROLE ${role} LOGIN PASSWORD 'reader';
      GRANT USAGE ON SCHEMA $schema TO ${role}; GRANT SELECT ON ALL TABLES IN SCHEMA $schema TO ${role}`);
    const url = Object.assign(new URL(databaseUrl), { username: role, password: 'reader' }).href;
    const job = await startScripts({
      options: { ...rig.options, database: { url }, readOnly: true },
    });
    isDeployed = true;
    try {
      expect((await job.tasks.check({}, QUICK)).problems).toMatchObject([
        {
          taskId: gone.id,
          code: 'SKILL_REMOVED',
          message: expect.stringContaining('other/guarded'),
        },
        { taskId: changed.id, code: 'DIVERGED' },
      ]);
      expect((await job.tasks.check({ agent: 'other' }, QUICK)).problems).toMatchObject([
        { taskId: gone.id },
      ]);
      expect(job.logs.filter((line) => /error|denied/i.test(line))).toEqual([]);
    } finally {
      await job.close();
    }
  });
});
