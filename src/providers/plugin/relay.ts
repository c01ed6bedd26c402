import { fromBinary } from "@bufbuild/protobuf";
import type { ProviderSource } from "../../config/addresses.js";
import { type Diagnostic, failOnErrors } from "../../diagnostics/diagnostic.js";
import type { Connection, Line } from "./connection.js";
import { DiagnosticsResponseSchema } from "./generated/plugin_pb.js";
import type { Method } from "./methods.js";
import { within } from "./process.js";
import { diagnosticsFromWire, SKIP_UNKNOWN } from "./wire.js";

/** The plugin framework keeps about 10 KB for every call that it has ever served. */
const CALLS_PER_PROCESS = 10_000;
/** The longest that new calls are held up for those under way to end. */
const DRAIN_LIMIT_MS = 1000;

/**
 * Hands a plugin's work to a fresh process after many calls, so that its memory does not grow with the configuration.
 * The two never work at once, since plugins lock in memory. If anything stands in the way, the old one carries on.
 */
export class Relay implements Line {
  readonly source: ProviderSource;
  private configuration: Uint8Array | undefined;
  private served = 0;
  private underWay = 0;
  /** An open ephemeral resource, such as a tunnel, may live in the process. */
  private openLeases = 0;
  private isEnding = false;
  private handover: Promise<void> | undefined;
  private pause: Promise<void> | undefined;
  private onIdle: (() => void) | undefined;

  constructor(
    private current: Connection,
    private readonly startAnother: () => Promise<Connection>,
    private readonly callsPerProcess = CALLS_PER_PROCESS,
  ) {
    this.source = current.source;
  }

  get closed(): boolean {
    return this.current.closed;
  }

  async call(method: Method, request: Uint8Array): Promise<Uint8Array> {
    if (this.pause) await this.pause;
    if (method === "configure") this.configuration = request;
    else if (method === "stop") this.isEnding = true;
    else if (method === "open") this.openLeases++;
    else if (method === "close") this.openLeases--;
    if (++this.served >= this.callsPerProcess && !this.handover) this.beginHandover();

    this.underWay++;
    try {
      return await this.current.call(method, request);
    } finally {
      if (--this.underWay === 0) this.onIdle?.();
    }
  }

  explain(method: Method, thrown: unknown): Promise<Diagnostic> {
    return this.current.explain(method, thrown);
  }

  async close(): Promise<void> {
    this.isEnding = true;
    await this.handover;
    await this.current.close();
  }

  private get isMovable(): boolean {
    return this.openLeases === 0 && !this.isEnding && !this.closed;
  }

  private beginHandover(): void {
    if (!this.isMovable) return;
    const end = (): void => {
      this.served = 0;
      this.handover = undefined;
    };
    this.handover = this.handOver().then(end, end);
  }

  private async handOver(): Promise<void> {
    let spare = await this.startAnother();
    try {
      const { configuration } = this;
      if (configuration) await configure(spare, configuration);
      this.pause = this.drain().then(() => {
        const isReady = this.underWay === 0 && this.isMovable && this.configuration === configuration;
        if (isReady) [this.current, spare] = [spare, this.current];
        this.pause = undefined;
      });
      await this.pause;
    } finally {
      await spare.close();
    }
  }

  private async drain(): Promise<void> {
    if (this.underWay === 0) return;
    const idle = new Promise<void>((resolve) => {
      this.onIdle = resolve;
    });
    await within(DRAIN_LIMIT_MS, idle);
  }
}

async function configure(connection: Connection, request: Uint8Array): Promise<void> {
  const response = fromBinary(DiagnosticsResponseSchema, await connection.call("configure", request), SKIP_UNKNOWN);
  failOnErrors(diagnosticsFromWire(response.diagnostics));
}
