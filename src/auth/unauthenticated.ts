import { A2AError } from '../protocol/errors.js';

/** The 401 for a request with no token. */
export function missingToken(): A2AError {
  return unauthenticated('Send a token in the header "Authorization: Bearer <token>".', 'Bearer');
}

/** The 401 for credentials that were refused. */
export function invalidToken(message = 'The credentials are invalid or have expired.'): A2AError {
  return unauthenticated(message, 'Bearer error="invalid_token"');
}

function unauthenticated(message: string, challenge: string): A2AError {
  return new A2AError('UNAUTHENTICATED', message, { headers: { 'WWW-Authenticate': challenge } });
}
