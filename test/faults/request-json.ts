import { request } from 'node:http';

/** A POST, or with no body a GET. `node:http` leaves more of the machine to the replicas than `fetch`. */
export function requestJson(url, token, body?): Promise<{ status: number; text: string }> {
  const headers = {
    Authorization: `Bearer ${token}`,
    'A2A-Version': '1.0',
    'Content-Type': 'application/json',
  };
  return new Promise((resolve, reject) => {
    request(url, { method: body ? 'POST' : 'GET', headers }, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
      response.on('end', () => resolve({ status: response.statusCode, text })).on('error', reject);
    })
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}
