/** A finished journal leaves its room to the next, unless that is larger than this. */
const MOST_SPARE_CELLS = 2 ** 21;
const spare: Float64Array[] = [];

/** Rows of numbers for several tables, written in any order into one array, and dealt out at the end. */
export class Journal {
  cells = spare.pop() ?? new Float64Array(2 ** 12);
  private length = 0;
  private readonly rows: number[] = [];

  constructor(private readonly width: number) {}

  addTable(): number {
    return this.rows.push(0) - 1;
  }

  /** Adds a row, which the caller fills, and gives where it starts in `cells`. */
  addRow(table: number): number {
    const at = this.length + 1;
    this.length = at + this.width;
    if (this.length > this.cells.length) {
      const { cells } = this;
      this.cells = new Float64Array((this.length < MOST_SPARE_CELLS ? 4 : 2) * this.length);
      this.cells.set(cells);
    }
    this.cells[at - 1] = table;
    this.rows[table]++;
    return at;
  }

  /** Each table's rows, in the order of their adding. They share one buffer. */
  finish(): Float64Array[] {
    const { cells, width, length } = this;
    const all = new Float64Array((length / (width + 1)) * width);
    let end = 0;
    const next = new Uint32Array(this.rows.length);
    const tables = this.rows.map((rows, table) => {
      next[table] = end;
      end += rows * width;
      return all.subarray(next[table], end);
    });
    this.dealInto(all, next);
    if (cells.length <= MOST_SPARE_CELLS && spare.length < 2) spare.push(cells);
    return tables;
  }

  /** `next` is where each table's next row goes. */
  private dealInto(all: Float64Array, next: Uint32Array): void {
    const { cells, width, length } = this;
    for (let at = 0; at < length; at += width + 1) {
      const table = cells[at] | 0;
      const to = next[table];
      for (let column = 0; column < width; column++) all[to + column] = cells[at + 1 + column];
      next[table] = to + width;
    }
  }
}

/** Each column's place in a row. */
export function columnsOf<Name extends string>(names: readonly Name[]): Record<Name, number> {
  return Object.fromEntries(names.map((name, column) => [name, column])) as Record<Name, number>;
}
