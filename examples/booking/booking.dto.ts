import { IsBoolean, IsString, Length } from 'class-validator';

export class TripDto {
  @IsString()
  @Length(1, 80)
  to!: string;
}

export class ApprovalDto {
  @IsBoolean()
  approved!: boolean;
}
