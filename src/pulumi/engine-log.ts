import { create, toBinary } from "@bufbuild/protobuf";
import { Channel } from "../providers/plugin/channel.js";
import { dial } from "../providers/plugin/connection.js";
import { LogRequest_Severity, LogRequestSchema } from "./generated/pulumi_pb.js";

/** Shows warnings through the Pulumi engine. */
export class EngineLog {
  private readonly address: string;
  private readonly fallback: (line: string) => void;
  /** Check, Diff and Update each validate a resource, and would each repeat its warnings. */
  private readonly shown = new Set<string>();
  private channel: Promise<Channel> | undefined;
  private sending: Promise<unknown> = Promise.resolve();

  constructor(address: string, fallback: (line: string) => void) {
    this.address = address;
    this.fallback = fallback;
  }

  warn(urn: string, message: string): void {
    const key = `${urn}\n${message}`;
    if (this.shown.has(key)) return;
    this.shown.add(key);
    const request = toBinary(
      LogRequestSchema,
      create(LogRequestSchema, { severity: LogRequest_Severity.WARNING, message, urn }),
    );
    this.sending = this.sending.then(() => this.send(request)).catch(() => this.fallback(`warning: ${message}`));
  }

  /** Resolves once the engine has every warning so far. */
  flushed(): Promise<unknown> {
    return this.sending;
  }

  private async send(request: Uint8Array): Promise<void> {
    this.channel ??= dial({ network: "tcp", address: this.address }).then((socket) => new Channel(socket));
    await (await this.channel).call("/pulumirpc.Engine/Log", request);
  }
}
