// class-transformer offers no public way to read `@Type` and `@Transform`.
declare module 'class-transformer/cjs/storage.js' {
  export { defaultMetadataStorage } from 'class-transformer/types/storage.js';
}
