import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A migration made of plain statements, so that `nest-a2a migrate --sql` can print it. */
export abstract class SqlMigration implements MigrationInterface {
  /** `schema` is already quoted. */
  abstract statements(schema: string): string[];

  async up(runner: QueryRunner): Promise<void> {
    const { schema } = runner.manager.connection.options as { schema: string };
    for (const statement of this.statements(`"${schema}"`)) await runner.query(statement);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('These migrations only go forward: restore a backup.'));
  }
}
