import { randomUUID } from 'node:crypto';
import { A2AAgent, A2ATasksService, Run, Skill } from 'nest-a2a';
import { Admin, ADMIN_OPTIONS } from '../admin/support/admin.js';
import { startApp } from './app.js';
import { tokenFor } from './tokens.js';
import { until, untilState } from './until.js';

const scripts = new Map();

/** The text of a message that makes `ScriptAgent` run this function as its skill. */
export function script(fn, key: string = randomUUID()) {
  scripts.set(key, fn);
  return key;
}

/** As `script`, for a delegation of this run, whose input must be the same on each replay. */
export const scriptFor = (run, fn, name = '') => script(fn, `${run.taskId} ${name}`);

export const play = (run) => scripts.get(run.text)(run);

@A2AAgent({ id: 'script', name: 'Script', description: 'Runs what a test gives it.' })
export class ScriptAgent {
  @Skill({ description: 'Runs it.', default: true }) plain(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'Runs it, not for long.', timeoutMs: 300 }) hurried(@Run() run) {
    return play(run);
  }
  @Skill({ description: 'Runs it for a few.', scopes: ['special'] }) special(@Run() run) {
    return play(run);
  }
}

/** An app with `ScriptAgent`, a caller of it and an operator. */
export async function startScripts({ options = {}, providers = [], ...rest }: any = {}) {
  const server = await startApp({
    ...rest,
    providers: [ScriptAgent, ...providers],
    options: { ...ADMIN_OPTIONS, ...options, runs: { ...ADMIN_OPTIONS.runs, ...options.runs } },
  });
  const agent = server.agent('script', { token: await tokenFor('caller') });
  const admin = new Admin(`${server.url}/a2a-admin`, await tokenFor('operator', ['a2a:admin']));
  const row = async ({ id }) =>
    (await server.sql('SELECT * FROM $schema.task WHERE id = $1', [id]))[0];
  return {
    ...server,
    caller: agent,
    admin,
    tasks: server.app.get(A2ATasksService),
    row,
    send: (fn, fields?) => agent.send(script(fn), fields),
    start: (fn, fields?) => agent.start(script(fn), fields),
    reaches: ({ id }, state) => untilState(agent, id, state, 50_000),
    /** Resolves once the task has neither a run nor a place in the queue. */
    unloaded: (task) =>
      until(async () => {
        const now = await row(task);
        return !now.lease && !now.queued_at && now;
      }),
    events: async ({ id }) => admin.all(`tasks/${id}/events?limit=500`),
  };
}

/** Notes what happens, in order. `note(x)` is a function that notes `x` and gives it. */
export function notebook() {
  const notes: any[] = [];
  return { notes, note: (what) => () => (notes.push(what), what) };
}

export const fail = (message) => () => Promise.reject(new Error(message));
