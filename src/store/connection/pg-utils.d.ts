// `pg` offers no public way to write a parameter as it would send it. 8.15.0 and 8.15.1 do not
// export this file, which is why the range of the peer leaves them out.
declare module 'pg/lib/utils.js' {
  const utils: { prepareValue(value: unknown): string | Buffer | null };
  export default utils;
}
