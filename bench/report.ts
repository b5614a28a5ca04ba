import type { Measured } from './measure.js';

const FIGURE = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** Prints a Markdown table, whose columns are the keys of its rows. */
export function printTable(title: string, rows: Record<string, string | number>[]): void {
  const cells = rows.map((row) =>
    Object.values(row).map((cell) => (typeof cell === 'number' ? FIGURE.format(cell) : cell)),
  );
  const head = Object.keys(rows[0] ?? {});
  const widths = head.map((name, column) =>
    Math.max(name.length, ...cells.map((row) => row[column]?.length ?? 0)),
  );
  const line = (row: string[]): string =>
    `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`;
  const rule = widths.map((width) => '-'.repeat(width));
  console.log(`\n### ${title}\n\n${[head, rule, ...cells].map(line).join('\n')}`);
}

/** The ratios are to the last row. */
export function printComparison(title: string, results: Measured[]): void {
  const base = results.at(-1) as Measured;
  printTable(
    title,
    results.map((result) => ({
      Server: result.target.name,
      'Per second': result.perSecond,
      Ratio: result.perSecond / base.perSecond,
      'Median ms': result.medianMs,
      'Server CPU ms': result.serverCpuMs,
      'Postgres CPU ms': result.postgresCpuMs,
      Statements: result.statements,
    })),
  );
}

/** The same work at two sizes. */
export function printGrowth(title: string, sizes: number[], [small, large]: Measured[]): void {
  const figures = {
    Milliseconds: 'medianMs',
    'Server CPU ms': 'serverCpuMs',
    'Postgres CPU ms': 'postgresCpuMs',
    'Bytes read': 'bytesRead',
  } as const;
  const rows = Object.entries(figures).map(([name, figure]) => {
    const [from = NaN, to = NaN] = [small?.[figure], large?.[figure]];
    return { Cost: name, [`Of ${sizes[0]}`]: from, [`Of ${sizes[1]}`]: to, Ratio: to / from };
  });
  printTable(title, rows);
}
