import pg from 'pg';
import { withWebhook } from '../../support/replicas/receiver.js';
import { startProgram } from '../../support/program.js';
import { until } from '../../support/until.js';
import { callersOf } from './callers.js';

/** Longer than it takes to make a fixture, and shorter than the age at which the tests work on one. */
export const SOON_MS = 30 * 60_000;
/** Longer than that age. */
export const FAR_MS = 30 * 24 * 3600_000;

/** Where a scenario drives a past release, one replica at a time. It knows each task by a name. */
export class Stage {
  readonly callers: ReturnType<typeof callersOf>;
  /** The id of each task, and who sent it to which agent. A child task has no `from`. */
  readonly tasks: Record<string, { id: string; from?: object }> = {};
  private readonly replicas = [];

  constructor(
    private readonly program,
    private readonly settings: { release; port; url; schema },
    private readonly receiverUrl,
  ) {
    this.callers = callersOf(settings.port);
  }

  /** The steps, undos and model calls that the replicas have begun. */
  get effects() {
    const output = this.replicas.map((replica) => replica.output()).join('\n');
    return [...output.matchAll(/^effect (.+\})$/gm)].map(([, json]) => JSON.parse(json));
  }

  async startReplica({ runs, ...more }: any = {}) {
    const settings = { ...this.settings, ...more, runs: { leaseMs: SOON_MS, ...runs } };
    this.replicas.push(await startProgram(this.program, { REPLICA: JSON.stringify(settings) }));
  }

  async stopReplica(signal = 'SIGKILL') {
    await this.replicas.at(-1)?.stop(signal);
  }

  /** Runs SQL on a connection of its own, which is the caller's to end. */
  async connect(text) {
    const client = new pg.Client(this.settings.url);
    await client.connect();
    const { rows } = await client.query(text.replaceAll('$schema', this.settings.schema));
    return { rows, end: () => client.end() };
  }

  async sql(text) {
    const { rows, end } = await this.connect(text);
    await end();
    return rows;
  }

  id(name) {
    return this.tasks[name].id;
  }

  /** The fields of a send that register a webhook. The receiver takes only those to `/up`. */
  webhook(path, config: object = { token: 'secret' }) {
    return withWebhook(this.receiverUrl + path, config);
  }

  /** Starts a task of a skill such as `shop/plain`, and does not wait for it. */
  async start(name, target, input: any = 'go', { token = 'ada', ...fields }: any = {}) {
    const [agent, skill] = target.split('/');
    const from = { token, agent };
    const { id } = await this.callers.wireOf(from).start(input, { skill, ...fields });
    this.tasks[name] = { id, from };
  }

  /** As `start`, and waits until the task has paused, gone to sleep or ended. */
  async send(name, target, input?, fields?) {
    await this.start(name, target, input, fields);
    await this.atRest(name);
  }

  /** Answers a task's question, and does not wait for the skill to take the answer. */
  async startAnswer(name, input) {
    const { id, from } = this.tasks[name];
    await this.callers.wireOf(from).start(input, { taskId: id });
  }

  async answer(name, input) {
    const { id, from } = this.tasks[name];
    await this.callers.wireOf(from).answer({ id }, input);
    await this.atRest(name);
  }

  cancel(name) {
    const { id, from } = this.tasks[name];
    return this.callers.wireOf(from).call('CancelTask', { id });
  }

  /** Waits until no replica holds the task, and it is not queued. */
  atRest(name) {
    return this.until(`task WHERE id = '${this.id(name)}' AND lease IS NULL AND queued_at IS NULL`);
  }

  /** Waits for a row, given as what follows `FROM` and the schema. */
  until(rows) {
    const found = async () => (await this.sql(`SELECT FROM $schema.${rows}`)).length > 0;
    return until(found).catch((cause) => Promise.reject(new Error(`No ${rows}`, { cause })));
  }

  /** Waits for an entry of this kind in the task's log, with this text in it. */
  logged(name, kind, text = '') {
    return this.until(
      `event WHERE task_id = '${this.id(name)}' AND kind = '${kind}' AND body LIKE '%${text}%'`,
    );
  }

  /** Waits until the task has begun a step, an undo or a model call. */
  began(name, effect) {
    return until(() =>
      this.effects.some((one) => one.task === this.id(name) && one.name === effect),
    );
  }

  /** Gives the name `${name}Child` to the remote task that a task has delegated to. */
  async findRemote(name) {
    await this.logged(name, 'delegated');
    const { tasks } = await this.callers.wireOf().call('ListTasks', { contextId: this.id(name) });
    this.tasks[`${name}Child`] = { id: tasks[0].id, from: { token: 'ada', agent: 'shop' } };
  }

  /** What the operator is told of every task, and these callers at other paths. */
  async views(others = []) {
    const lists = ['tasks?limit=500', 'stats', 'deliveries?limit=500', 'audit?limit=500'];
    const details = Object.values(this.tasks).flatMap(({ id }) => [
      `tasks/${id}`,
      `tasks/${id}/events`,
    ]);
    const operators = [...lists, ...details].map((path) => ['operator', `a2a-admin/${path}`]);
    const views = [];
    for (const [token, path] of [...operators, ...others]) {
      views.push({ token, path, reply: await this.callers.request(token, 'GET', path) });
    }
    return views;
  }
}
