import { Allow, IsBoolean, IsInt, IsOptional, IsString, IsUUID, Max, Min } from 'class-validator';
import { asFlag, asWholeNumber, asWord, Spelled } from './spellings.js';

export class ApprovalsQuery {
  @IsOptional() @Spelled(asWholeNumber) @IsInt() @Min(1) @Max(500) limit?: number;

  @IsOptional()
  @Spelled(asWord)
  @IsUUID('all', { message: 'cursor is not one that this server gave' })
  cursor?: string;
}

export class OwnApprovalsQuery extends ApprovalsQuery {
  @IsOptional() @Spelled(asFlag) @IsBoolean() voted?: boolean;
}

export class AdminApprovalsQuery extends ApprovalsQuery {
  @IsOptional() @Spelled(asWord) @IsUUID() taskId?: string;
}

export class VoteDto {
  @IsBoolean() approved!: boolean;
  @IsOptional() @IsString() reason?: string;
  @IsOptional() @Allow() data?: unknown;
}
