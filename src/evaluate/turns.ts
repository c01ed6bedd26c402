import pLimit, { type LimitFunction } from "p-limit";

/** Enforces `-parallelism`, for one run or for all the components of a stack. */
export class Turns {
  /** Runs work that may reach real infrastructure. It must not wait for another turn. */
  readonly take: LimitFunction;
  /**
   * Runs work that takes turns only for part of its time. More of it is let in than there are turns, so that a provider
   * has its next call while the engine deals with the last answer. With a parallelism of one, nothing overlaps.
   */
  readonly approach: LimitFunction;

  constructor(parallelism: number) {
    this.take = pLimit(parallelism);
    this.approach = pLimit(1 + 10 * (parallelism - 1));
  }
}
