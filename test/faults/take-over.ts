import { Cluster } from '../support/replicas/cluster.js';
import { startReceiver, withWebhook } from '../support/replicas/receiver.js';
import { until } from '../support/until.js';

const GIVE_UP_MS = 40_000;

/**
 * With default settings, stops two replicas that each hold a run and a delivery. Resolves to how
 * long each took to go on at a third, in milliseconds.
 */
export async function takeOver(postgres, defer): Promise<[string, number][]> {
  const receiver = await startReceiver((hit) =>
    receiver.of(hit.task).length > 1 ? 204 : undefined,
  );
  defer(() => receiver.close());
  const cluster = new Cluster(postgres.url, { push: { allowHosts: ['127.0.0.1'] } });
  defer(() => cluster.stop());
  const [killed, frozen, heir] = await cluster.startAll(['killed', 'frozen', 'heir']);

  /** Only this replica is awake, so the delivery is its own. */
  async function load(replica, signal) {
    replica.thaw();
    const running = await replica.start('', { skill: 'steps' });
    const ended = await replica.send('x', withWebhook(receiver.url));
    await cluster.reached(running, `two@${replica.name}`);
    await until(() => receiver.of(ended).length > 0);
    replica.child.kill(signal);
    return { name: replica.name, running, ended, at: Date.now() };
  }
  frozen.freeze();
  heir.freeze();
  const victims = [await load(killed, 'SIGKILL'), await load(frozen, 'SIGSTOP')];
  heir.thaw();

  const timed = async (what, since, find): Promise<[string, number]> => {
    const found = await until(find, GIVE_UP_MS).catch(() => ({ at: Infinity }));
    return [what, found.at - since];
  };
  return Promise.all(
    victims.flatMap(({ name, running, ended, at }) => [
      timed(`a ${name} replica's run`, at, () =>
        cluster.notes(running).find(({ replica, what }) => replica === 'heir' && what === 'two'),
      ),
      timed(`a ${name} replica's delivery`, at, () => receiver.of(ended)[1]),
    ]),
  );
}
