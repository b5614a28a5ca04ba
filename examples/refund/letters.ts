import { Injectable } from '@nestjs/common';

@Injectable()
export class Letters {
  template = 'We have refunded {order}.';

  write(fields: Record<string, string>): string {
    return this.template.replace(/\{(\w+)\}/g, (_all, name: string) => {
      if (Object.hasOwn(fields, name)) return fields[name] as string;
      throw new Error(`The template has the unknown field "${name}".`);
    });
  }
}
