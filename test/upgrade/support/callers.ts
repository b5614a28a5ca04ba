import { Wire } from '../../support/wire.js';

/** The requesters, approvers and operator of the app on this port. */
export function callersOf(port) {
  /** A requester's line to an agent. */
  const wireOf = ({ token = 'ada', agent = 'shop' } = {}) =>
    new Wire(`http://127.0.0.1:${port}/a2a/${agent}`, { token });

  async function request(token, method, path, body?) {
    const response = await fetch(`http://127.0.0.1:${port}/${path}`, {
      method,
      headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.status === 204 ? undefined : response.json();
  }
  const admin = (method, path, body?) => request('operator', method, `a2a-admin/${path}`, body);

  return {
    origin: `http://127.0.0.1:${port}`,
    wireOf,
    request,
    admin,
    /** All that its requester can read of a task. */
    async read(id, from?) {
      const wire = wireOf(from);
      return {
        v1: await wire.get(id),
        v03: await wire.with({ version: '0.3' }).call('tasks/get', { id }),
        webhooks:
          (await wire.call('ListTaskPushNotificationConfigs', { taskId: id })).configs ?? [],
      };
    },
    signal: (id, topic, data?, signalId?) =>
      admin('POST', `tasks/${id}/signal`, { topic, data, id: signalId }),
    /** Votes on the one open approval of a task. */
    vote: async (id, token, approved = true) => {
      const { items } = await admin('GET', `approvals?taskId=${id}`);
      const open = items.find(({ state }) => state === 'open');
      return request(token, 'POST', `a2a-approvals/${open.id}`, { approved, reason: 'Checked.' });
    },
  };
}
