/** What a partition's writers wrote before the run, going back from its start. */
export class EarlierWrites {
  /** The last rate at which anything was written, or 0 if nothing ever was. */
  readonly bytesPerMs: number;

  /** Each rate holds back to the age beside it, and the one after those for ever. */
  constructor(
    private readonly ratesPerMs: number[],
    private readonly agesMs: number[] = [],
  ) {
    this.bytesPerMs = ratesPerMs.find((rate) => rate > 0) ?? 0;
  }

  get hasStopped(): boolean {
    return this.ratesPerMs[0] === 0;
  }

  bytesWithin(ageMs: number): number {
    let [bytes, fromMs] = [0, 0];
    for (let piece = 0; fromMs < ageMs; piece++) {
      const untilMs = Math.min(ageMs, this.agesMs[piece] ?? ageMs);
      bytes += this.ratesPerMs[piece] && this.ratesPerMs[piece] * (untilMs - fromMs);
      fromMs = untilMs;
    }
    return bytes;
  }

  /** The age of the newest write that is not among the latest so many bytes. */
  ageOf(bytes: number): number {
    const { ratesPerMs, agesMs } = this;
    let [left, fromMs, piece] = [bytes, 0, 0];
    for (; piece < agesMs.length && left >= ratesPerMs[piece] * (agesMs[piece] - fromMs); piece++) {
      left -= ratesPerMs[piece] * (agesMs[piece] - fromMs);
      fromMs = agesMs[piece];
    }
    return fromMs + (left && left / (ratesPerMs[piece] || this.bytesPerMs));
  }
}
