import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import pg from 'pg';
import { built } from '../build.js';
import { ENCRYPTION_KEY } from '../encryption-key.js';
import { startProgram } from '../program.js';
import { storedLog } from '../stored-log.js';
import { until } from '../until.js';
import { Wire } from '../wire.js';
import { isHostile, startHostile } from './hostile.js';

/** Replicas as child processes, on one new schema. */
export class Cluster {
  readonly schema = `r_${randomBytes(6).toString('hex')}`;
  readonly folder = mkdtempSync(join(tmpdir(), 'nest-a2a-replicas-'));
  private readonly starts: Promise<any>[] = [];
  private readonly pool;
  private hostile;

  /** `shared` is given to every replica, as `start` takes it. */
  constructor(
    readonly url,
    private readonly shared: any = {},
  ) {
    this.pool = new pg.Pool({ connectionString: url, max: 2 }).on('error', () => {});
    writeFileSync(join(this.folder, 'notes'), '');
  }

  /** Takes the module's options, beside `http`, `port`, `deployed`, `agents`, `build`, `env` and `detached`. */
  async start(name, own: any = {}) {
    const {
      http,
      port,
      deployed,
      agents,
      build = built,
      env: more,
      detached,
      ...given
    } = { ...this.shared, ...own };
    const options = {
      database: { url: this.url },
      schema: this.schema,
      auth: 'none',
      encryptionKey: ENCRYPTION_KEY,
      ...given,
      runs: { ...this.shared.runs, ...own.runs },
    };
    if (isHostile && this.url) {
      const hostile = await (this.hostile ??= startHostile(this.url));
      Object.assign(options, hostile.optionsFor(options.database));
    }
    const module = pathToFileURL(build(agents ?? 'test/support/replicas/agents.ts')).href;
    const settings = { name, folder: this.folder, http, port, deployed, agents: module, options };
    const env = { ...more, REPLICA: JSON.stringify(settings) };
    const file = build('test/support/replicas/replica.ts');
    const starting = startProgram(file, env, /(?<=^ready )\S+(?=\n)/m, { detached });
    this.starts.push(starting.catch(() => undefined));
    const program = await starting;
    const token = options.admin && 'caller';
    return Object.assign(new Wire(`${program.url}/a2a/work`, { token }), {
      name,
      child: program.child,
      output: program.output,
      stop: (signal?) => program.stop(signal),
      freeze: () => program.child.kill('SIGSTOP'),
      thaw: () => program.child.kill('SIGCONT'),
    });
  }

  startAll(names, own?) {
    return Promise.all(names.map((name) => this.start(name, own)));
  }

  /** What skills have noted, for one task or for all. */
  notes(task?) {
    const lines = readFileSync(join(this.folder, 'notes'), 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter((one) => !task || one.task === task.id);
  }

  /** A task's notes, each as `what@replica`. */
  trail(task) {
    return this.notes(task).map(({ what, replica }) => `${what}@${replica}`);
  }

  reached(task, mark, timeoutMs?) {
    return until(() => this.trail(task).includes(mark), timeoutMs);
  }

  /** Lets a task past its gate, on one replica or on all. */
  open(task, replica?) {
    writeFileSync(join(this.folder, replica ? `${task.id}-${replica.name}` : task.id), '');
  }

  /** `$schema` stands for the cluster's. */
  async sql(text, values?) {
    return (await this.pool.query(text.replaceAll('$schema', this.schema), values)).rows;
  }

  /** A task's stored log. */
  log({ id }) {
    return storedLog((text, values) => this.sql(text, values), id);
  }

  async stop() {
    await Promise.all(this.starts.map(async (starting) => (await starting)?.stop()));
    await Promise.all([this.pool.end(), (await this.hostile)?.stop()]);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
