import { IsDateString, IsInt, IsString, Length, Max, Min } from 'class-validator';

export class InvoiceDto {
  @IsString()
  @Length(1, 40)
  number!: string;

  @IsString()
  @Length(1, 80)
  supplier!: string;

  /** In whole euros. */
  @IsInt()
  @Min(1)
  @Max(1_000_000)
  amount!: number;

  @IsDateString()
  due!: string;
}

/** An amount that is booked or paid for an invoice. */
export type Sum = Pick<InvoiceDto, 'number' | 'amount'>;

/** What the bank reports once a transfer has arrived. */
export class Receipt {
  @IsString()
  @Length(1, 80)
  transfer!: string;
}
