import { Injectable, type Type } from '@nestjs/common';
import { DiscoveryService, MetadataScanner } from '@nestjs/core';
import { CUSTOM_ROUTE_ARGS_METADATA, ROUTE_ARGS_METADATA } from '../lib/nest-internals.js';
import type { ProviderWrapper } from './make-enhancers.js';
import { AGENT_METADATA, type A2AAgentOptions } from './agent.decorator.js';
import type { AgentDefinition, SkillDefinition } from './definitions.js';
import { checkTransformerStorage, isDto } from './dto-fields.js';
import { enhancersOf, refuseFilters, refuseRouterEnhancers } from './enhancers.js';
import { HandlerFactory } from './handler-factory.js';
import { INPUT_METADATA, type InputMetadata } from './param.decorators.js';
import { isSchema } from './schema.js';
import { ROUTER_METADATA, SKILL_METADATA, type SkillOptions } from './skill.decorator.js';

/** Finds the agents among the providers of every module, and reads their decorators. */
@Injectable()
export class AgentExplorer {
  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
    private readonly handlers: HandlerFactory,
  ) {}

  explore(): AgentDefinition[] {
    checkTransformerStorage();
    const found = new Map<Type, AgentDefinition>();
    for (const provider of this.discovery.getProviders()) {
      const type = classOf(provider);
      const options = type && (Reflect.getMetadata(AGENT_METADATA, type) as A2AAgentOptions);
      // One class that several modules provide is still one agent.
      if (options && !found.has(type)) found.set(type, this.define(provider, type, options));
    }
    this.refuseSkillsOutsideAgents(found);
    return [...found.values()];
  }

  /**
   * Throws for a `@Skill` that belongs to none of these agents, and so would silently never be
   * served.
   */
  private refuseSkillsOutsideAgents(agents: Map<Type, unknown>): void {
    for (const type of this.discovery.getProviders().map(classOf)) {
      const prototype = type?.prototype as Record<string, object> | undefined;
      if (!type || !prototype || agents.has(type)) continue;
      const isSkill = (name: string): boolean =>
        Reflect.hasMetadata(SKILL_METADATA, prototype[name] as object);
      if (this.scanner.getAllMethodNames(prototype).some(isSkill)) {
        throw new Error(`${type.name} has skills. Add @A2AAgent({ id, name, description }) to it.`);
      }
    }
  }

  private define(provider: ProviderWrapper, type: Type, options: A2AAgentOptions): AgentDefinition {
    const prototype = type.prototype as Record<string, object>;
    const skills = new Map<string, SkillDefinition>();
    const agent: AgentDefinition = { id: options.id, className: type.name, options, skills };
    for (const method of this.scanner.getAllMethodNames(prototype)) {
      const fn = prototype[method] as object;
      if (Reflect.getMetadata(ROUTER_METADATA, fn)) {
        if (agent.router) throw new Error(`${type.name} has two @SkillRouter() methods. Keep one.`);
        refuseRouterEnhancers(type, method);
        agent.router = this.handlers.router(provider, method);
      }
      const skill = Reflect.getMetadata(SKILL_METADATA, fn) as SkillOptions | undefined;
      if (!skill) continue;
      const id = skill.id ?? method;
      if (skills.has(id)) {
        throw new Error(`${type.name} has two skills with the id "${id}". Give one another "id".`);
      }
      checkParameters(type, method);
      refuseFilters(type, method);
      const input = inputOf(type, method);
      const handler = this.handlers.skill(provider, type, method);
      const hasPipes = isDto(input) && enhancersOf('pipe', type, method).length > 0;
      const validationPipes = hasPipes
        ? this.handlers.validationPipes(provider, type, method)
        : undefined;
      skills.set(id, { id, agentId: agent.id, options: skill, input, validationPipes, handler });
    }
    const all = [...skills.values()];
    agent.defaultSkill = all.length === 1 ? all[0] : all.find((skill) => skill.options.default);
    return agent;
  }
}

/**
 * A provider's class. For a factory it is that of the object that it made or, if the factory is
 * request-scoped, its token.
 */
export function classOf({
  instance,
  metatype,
  inject,
  token,
  isAlias,
}: ProviderWrapper): Type | undefined {
  if (isAlias) return undefined;
  const made = (instance as object | null | undefined)?.constructor;
  const type: unknown = metatype && !inject ? metatype : (made ?? token);
  return typeof type === 'function' ? (type as Type) : undefined;
}

/**
 * Throws for a skill's parameter that has no decorator, or one meant for HTTP such as `@Body()`. It
 * would not get what it expects.
 */
function checkParameters(type: Type, method: string): void {
  const params = Object.entries<{ index: number }>(
    Reflect.getMetadata(ROUTE_ARGS_METADATA, type, method) ?? {},
  );
  const filled = params.filter(([key]) => key.includes(CUSTOM_ROUTE_ARGS_METADATA));
  const { length } = (type.prototype as Record<string, () => unknown>)[method] as () => unknown;
  for (let position = 0; position < length; position++) {
    if (filled.some(([, { index }]) => index === position)) continue;
    throw new Error(
      `Parameter ${position + 1} of ${type.name}.${method} gets no value. Give it @Input(), @Run() ` +
        'or a decorator made with createParamDecorator.',
    );
  }
}

function inputOf(type: Type, method: string): SkillDefinition['input'] {
  const prototype = type.prototype as object;
  const input = Reflect.getMetadata(INPUT_METADATA, prototype, method) as InputMetadata | undefined;
  if (!input) return 'any';
  const types = Reflect.getMetadata('design:paramtypes', prototype, method) as
    unknown[] | undefined;
  const declared = input.schema ?? types?.[input.index];
  if (declared === String) return 'text';
  if (isSchema(declared)) return declared;
  throw new Error(
    `The @Input() of ${type.name}.${method} cannot be validated. Make it a string or a class with ` +
      'class-validator decorators (with "emitDecoratorMetadata" on), or pass a schema: @Input(schema).',
  );
}
