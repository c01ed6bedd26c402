import { digestOf } from "./journal/replay.js";
import type { State } from "./model.js";
import { readStored } from "./recover.js";
import type { Storage } from "./storage.js";

export class StateConflict extends Error {}

/** Writes snapshots, never over a state that this session has not seen. */
export class SnapshotWriter {
  /** Digests of writes that may have landed although no answer came. */
  private readonly unconfirmed = new Set<string>();

  constructor(
    private readonly storage: Storage,
    private version: string,
    private latest: State,
  ) {}

  /** What is known to be stored. Only its lineage, serial and interrupted creates are kept current. */
  get stored(): State {
    return this.latest;
  }

  async write(state: State, bytes: Uint8Array, digest: string): Promise<void> {
    this.unconfirmed.add(digest);
    let version = await this.storage.write(bytes, this.version);
    if (version === undefined) {
      const found = await readStored(this.storage);
      // A peer rewrites an unchanged state under the same serial.
      const isUnchanged = found.state.lineage === this.latest.lineage && found.state.serial === this.latest.serial;
      if (isUnchanged || this.unconfirmed.has(digestOf(found.bytes))) {
        version = await this.storage.write(bytes, found.version);
      }
      if (version === undefined) throw new StateConflict(describeConflict(this.latest, found.state));
    }
    this.unconfirmed.clear();
    this.version = version;
    this.latest = state;
  }
}

function describeConflict(expected: State, found: State): string {
  const describe = ({ lineage, serial }: State): string =>
    lineage ? `serial ${serial} of lineage ${lineage}` : "nothing";
  return (
    `Something else changed it during this run: it holds ${describe(found)}, where this run expected ` +
    `${describe(expected)}. Groundplan has not overwritten it.`
  );
}

const SHORTEST_PERIOD_MS = 1000;

/**
 * Decides when to take snapshots during a run: one at a time, and the less often the more they cost. A change waits
 * at most one period and one write, which keeps a remote state within 2 s, or five writes, of the run.
 */
export class SnapshotTimer {
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> | undefined;
  private isWanted = false;
  private isPaused = false;
  private earliest: number | undefined;

  /** `snapshot` must not reject. */
  constructor(
    private readonly snapshot: () => Promise<void>,
    private readonly periodsPerCost: number,
    private cost: number,
  ) {}

  request(): void {
    this.isWanted = true;
    if (this.timer || this.running || this.isPaused) return;
    this.earliest ??= performance.now() + this.period();
    this.timer = setTimeout(() => this.fire(), Math.max(0, this.earliest - performance.now())).unref();
  }

  /** Runs `work` with no snapshot under way. */
  async exclusively(work: () => Promise<void>): Promise<void> {
    this.isPaused = true;
    clearTimeout(this.timer);
    this.timer = undefined;
    await this.running;
    try {
      await work();
    } finally {
      this.isPaused = false;
    }
  }

  private period(): number {
    return Math.max(SHORTEST_PERIOD_MS, this.cost * this.periodsPerCost);
  }

  private fire(): void {
    const start = performance.now();
    this.timer = undefined;
    this.isWanted = false;
    this.running = this.snapshot().then(() => {
      this.cost = performance.now() - start;
      this.earliest = start + this.period();
      this.running = undefined;
      if (this.isWanted) this.request();
    });
  }
}
