import { Injectable, type Type } from '@nestjs/common';
import { DiscoveryService, MetadataScanner } from '@nestjs/core';
import { AGENT_METADATA, type A2AAgentOptions } from './agent.decorator.js';
import type { AgentDefinition, SkillDefinition } from './definitions.js';
import { HandlerFactory, type ProviderWrapper } from './handler-factory.js';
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
    const found = new Map<Type, AgentDefinition>();
    for (const provider of this.discovery.getProviders()) {
      const type = classOf(provider);
      const options = type && (Reflect.getMetadata(AGENT_METADATA, type) as A2AAgentOptions);
      // One class that several modules provide is still one agent.
      if (options && !found.has(type)) found.set(type, this.define(provider, type, options));
    }
    return [...found.values()];
  }

  private define(provider: ProviderWrapper, type: Type, options: A2AAgentOptions): AgentDefinition {
    const prototype = type.prototype as Record<string, object>;
    const skills = new Map<string, SkillDefinition>();
    const agent: AgentDefinition = { id: options.id, className: type.name, options, skills };
    for (const method of this.scanner.getAllMethodNames(prototype)) {
      const fn = prototype[method] as object;
      if (Reflect.getMetadata(ROUTER_METADATA, fn)) {
        if (agent.router) throw new Error(`${type.name} has two @SkillRouter() methods. Keep one.`);
        agent.router = this.handlers.router(provider, method);
      }
      const skill = Reflect.getMetadata(SKILL_METADATA, fn) as SkillOptions | undefined;
      if (!skill) continue;
      const id = skill.id ?? method;
      if (skills.has(id)) {
        throw new Error(`${type.name} has two skills with the id "${id}". Give one another "id".`);
      }
      const input = inputOf(type, method);
      const handler = this.handlers.skill(provider, method);
      skills.set(id, { id, agentId: agent.id, options: skill, input, handler });
    }
    const all = [...skills.values()];
    agent.defaultSkill = all.length === 1 ? all[0] : all.find((skill) => skill.options.default);
    return agent;
  }
}

/** A factory's class is known from what it made or, if it is request-scoped, from its token. */
function classOf({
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
