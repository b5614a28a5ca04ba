import { SignJWT } from 'jose';

const jwt = {
  issuer: 'https://issuer.test',
  audience: 'agents',
  secret: 'a secret that only the tests use',
};

/** The `auth` option that takes the tokens of `tokenFor`. */
export const jwtAuth = { jwt };

export function tokenFor(sub, scopes: string[] = [], claims = {}) {
  const exp = Math.floor(Date.now() / 1000) + 3600;
  return new SignJWT({
    sub,
    iss: jwt.issuer,
    aud: jwt.audience,
    exp,
    scope: scopes.join(' '),
    ...claims,
  })
    .setProtectedHeader({ alg: 'HS256' })
    .sign(Buffer.from(jwt.secret));
}
