import { A2AAgent, Input, Run, Skill } from 'nest-a2a';

const description = 'A skill.';

@A2AAgent({
  id: 'vault',
  name: 'Vault',
  description: 'Keeps things.',
  scopes: ['vault'],
  default: true,
})
export class VaultAgent {
  @Skill({ description, default: true }) ask(@Run() run) {
    return run.suspend('why', { prompt: 'Why?' });
  }
  @Skill({ description }) who(@Run() run) {
    return run.caller;
  }
  @Skill({ description, scopes: ['vault:write'] }) write(@Run() run) {
    return run.suspend('what', { prompt: 'What?' });
  }
  @Skill({ description, requireApproval: { approverScopes: ['boss'] } }) empty(@Run() run) {
    return { caller: run.caller.scopes, approver: run.answeredBy.scopes };
  }
  @Skill({ description, extendedCardOnly: true }) members(@Input() text: string) {
    return text;
  }
  @Skill({ description, extendedCardOnly: true, scopes: ['audit'] }) audit() {}
}

@A2AAgent({ id: 'open', name: 'Open', description: 'Takes any caller.' })
export class OpenAgent {
  @Skill({ description }) who(@Run() run) {
    return run.caller;
  }
}
