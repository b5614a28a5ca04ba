import { Exclude, TransformationType, type TypeMetadata } from 'class-transformer';
import { defaultMetadataStorage as storage } from '#class-transformer-storage';
import { getMetadataStorage } from 'class-validator';

export type DtoClass = new () => object;

/** A property of a DTO that a caller's JSON may set. */
export interface DtoField {
  name: string;
  /** Its name in JSON, which `@Expose({ name })` changes. */
  key: string;
  /** What its `@Type` says. */
  type?: TypeMetadata;
  /** The DTO that it holds, by its `@Type` or else by its TypeScript type. */
  nested?: DtoClass;
  hasTransform: boolean;
}

const INBOUND = TransformationType.PLAIN_TO_CLASS;

/**
 * Throws if we and the app have loaded different copies of class-transformer, in which case its
 * decorators would be invisible to us.
 */
export function checkTransformerStorage(): void {
  class Probe {}
  Exclude()(Probe);
  if (storage.getStrategy(Probe) === 'excludeAll') return;
  throw new Error(
    'A2AModule: two builds of class-transformer are loaded, so the @Type, @Expose and @Exclude of ' +
      'your DTOs would be ignored. In your bundler, alias "class-transformer" to "class-transformer/cjs/index.js".',
  );
}

/** Whether the class has class-validator rules. */
export function isDto(type: unknown): type is DtoClass {
  return typeof type === 'function' && validatedNames(type as DtoClass).length > 0;
}

/**
 * The properties that have a rule, or that `@Expose` and `@Transform` compute, less those that
 * class-transformer excludes on the way in.
 */
export function fieldsOf(dto: DtoClass): DtoField[] {
  const exposed = exposedKeys(dto);
  const excluded = storage.getExcludedProperties(dto, INBOUND);
  const isAllowed = (name: string): boolean =>
    !excluded.includes(name) &&
    !storage.findExposeMetadata(dto, name)?.options.groups?.length &&
    (exposed.has(name) || storage.getStrategy(dto) !== 'excludeAll');
  const hasTransform = (name: string): boolean =>
    storage.findTransformMetadatas(dto, name, INBOUND).length > 0;

  const names = new Set([...validatedNames(dto), ...[...exposed.keys()].filter(hasTransform)]);
  return [...names].filter(isAllowed).map((name) => {
    const type: TypeMetadata | undefined = storage.findTypeMetadata(dto, name);
    const held: unknown = isFixed(type)
      ? type.typeFunction()
      : Reflect.getMetadata('design:type', dto.prototype as object, name);
    const nested = isDto(held) ? held : undefined;
    return { name, key: exposed.get(name) ?? name, type, nested, hasTransform: hasTransform(name) };
  });
}

/** The JSON name of each property that has `@Expose`. */
export function exposedKeys(dto: DtoClass): Map<string, string> {
  const names = storage.getExposedProperties(dto, INBOUND);
  return new Map(
    names.map((name) => [name, storage.findExposeMetadata(dto, name).options.name || name]),
  );
}

/** Whether a `@Type` names one class, as against choosing it from the value. */
function isFixed(type: TypeMetadata | undefined): type is TypeMetadata {
  return type?.typeFunction?.length === 0;
}

function validatedNames(dto: DtoClass): string[] {
  const rules = getMetadataStorage().getTargetValidationMetadatas(dto, '', true, false);
  return rules.map((rule) => rule.propertyName);
}
