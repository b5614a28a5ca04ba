export const ENCRYPTION_KEY = 'the key of every app that the tests start';
export const NEXT_ENCRYPTION_KEY = 'the key that takes its place in a rotation';
