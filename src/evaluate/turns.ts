import pLimit, { type LimitFunction } from "p-limit";

/** How many pieces of work wait in line for each turn after the first. */
const LINE_PER_TURN = 7;

/** Enforces `-parallelism`, for one run or for all the components of a stack. */
export class Turns {
  /** Runs work that may reach real infrastructure. It must not wait for another turn. */
  readonly take: LimitFunction;
  private readonly admit: LimitFunction;
  private readonly waveSize: number;
  private readonly nextWave: (() => void)[] = [];
  private inLine = 0;

  constructor(parallelism: number) {
    this.take = pLimit(parallelism);
    this.waveSize = LINE_PER_TURN * (parallelism - 1);
    this.admit = pLimit(1 + 2 * this.waveSize);
  }

  /**
   * Runs work that takes turns only for part of its time. More of it is let in than there are turns, so that a provider
   * has its next call while the engine deals with the last answer. It goes in by the wave, because calls cost both sides
   * less when many are sent at once. With a parallelism of one, nothing overlaps.
   */
  approach<T>(work: () => Promise<T>): Promise<T> {
    return this.admit(async () => {
      if (this.inLine <= this.waveSize) this.inLine++;
      else await new Promise<void>((start) => this.nextWave.push(start));
      try {
        return await work();
      } finally {
        if (--this.inLine <= this.waveSize) this.startWave();
      }
    });
  }

  private startWave(): void {
    this.inLine += this.nextWave.length;
    for (const start of this.nextWave.splice(0)) start();
  }
}
