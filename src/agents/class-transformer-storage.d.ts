// class-transformer offers no public way to read `@Type` and `@Transform`. Each of its builds has a
// storage of its own, and "imports" in package.json picks the one that the app's decorators write to.
declare module '#class-transformer-storage' {
  export { defaultMetadataStorage } from 'class-transformer/types/storage.js';
}
