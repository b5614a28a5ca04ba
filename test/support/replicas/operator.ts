/** The options under which any bearer token is its holder's id, and `operator` may use the admin API. */
export const OPERATED = { admin: { scope: 'admin' } };

/** Calls a replica's admin API, and resolves to the status and the body. */
export async function operate(replica, method, path, body?) {
  const response = await fetch(new URL(`/a2a-admin/${path}`, replica.url), {
    method,
    headers: { Authorization: 'Bearer operator', 'Content-Type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  const text = await response.text();
  return { status: response.status, body: text && JSON.parse(text) };
}

export function signal(replica, { id: taskId }, topic, data, id?) {
  return operate(replica, 'POST', `tasks/${taskId}/signal`, { topic, data, id });
}
