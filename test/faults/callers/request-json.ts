import { request } from 'node:http';

/**
 * By default a POST, or with no body a GET. `node:http` leaves more of the machine to the replicas
 * than `fetch`. It throws for a 503, as for a broken connection.
 */
export function requestJson(
  url,
  token,
  body?,
  { method = body ? 'POST' : 'GET', headers: more = {} } = {},
): Promise<{ status: number; text: string }> {
  const headers = {
    Authorization: `Bearer ${token}`,
    'A2A-Version': '1.0',
    'Content-Type': 'application/json',
    ...more,
  };
  return new Promise((resolve, reject) => {
    request(url, { method, headers }, (response) => {
      const { statusCode: status } = response;
      let text = '';
      response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
      response.on('end', () =>
        status === 503 ? reject(new Error(text)) : resolve({ status, text }),
      );
      response.on('error', reject);
    })
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}
