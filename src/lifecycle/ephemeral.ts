import { type Diagnostic, hasErrors } from "../diagnostics/diagnostic.js";
import type { LeaseReply, Reply, ValueReply } from "../providers/provider.js";
import { redacted } from "../providers/redact.js";
import { unmarkDeep } from "../values/marks.js";
import type { Value } from "../values/value.js";
import { gather } from "./faults.js";
import type { ResourceType } from "./model.js";
import { checkedResult } from "./read.js";

export interface EphemeralResult extends ValueReply {
  /** Always call it, whatever opening gave. It also reports what went wrong with renewals. */
  close(): Promise<Diagnostic[]>;
}

/** A longer timer would fire at once. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;
/** Keeps a time that has already passed from causing a flood of calls. */
const SHORTEST_WAIT_MS = 100;

/** Validates and opens an ephemeral resource, and renews it until it is closed. */
export async function openEphemeral(type: ResourceType, marked: Value, onRenew?: () => void): Promise<EphemeralResult> {
  const { block } = type.schema;
  const config = unmarkDeep(marked);
  const validation = await type.provider.validateResource("ephemeral", type.name, config);
  if (hasErrors(validation.diagnostics)) return { ...redacted(validation, block, marked), close: async () => [] };
  const reply = await type.provider.openEphemeral(type, config);
  const lease = reply.deferred || hasErrors(reply.diagnostics) ? undefined : new Lease(type, reply, onRenew);
  const result = checkedResult(type, config, { ...reply, diagnostics: gather(type, reply, validation.diagnostics) });
  const hide = <R extends Reply>(answer: R): R => redacted(answer, block, marked, reply.value);
  const close = async (): Promise<Diagnostic[]> => [...hide({ diagnostics: (await lease?.close()) ?? [] }).diagnostics];
  return { ...hide(result), close };
}

class Lease {
  private readonly type: ResourceType;
  private readonly onRenew: (() => void) | undefined;
  private readonly diagnostics: Diagnostic[] = [];
  private privateData: Uint8Array | undefined;
  private timer: NodeJS.Timeout | undefined;
  private renewal: Promise<void> | undefined;
  private closed = false;

  constructor(type: ResourceType, opened: LeaseReply, onRenew: (() => void) | undefined) {
    this.type = type;
    this.onRenew = onRenew;
    this.accept(opened);
  }

  async close(): Promise<Diagnostic[]> {
    if (this.closed) return [];
    this.closed = true;
    clearTimeout(this.timer);
    await this.renewal;
    const { diagnostics } = await this.type.provider.closeEphemeral(this.type.name, this.privateData);
    return [...this.diagnostics, ...diagnostics];
  }

  private accept(reply: LeaseReply): void {
    this.privateData = reply.private ?? this.privateData;
    if (!reply.renewAt || this.closed) return;
    const wait = Math.min(Math.max(reply.renewAt.getTime() - Date.now(), SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
    this.timer = setTimeout(() => {
      this.renewal = this.renew();
    }, wait).unref();
  }

  private async renew(): Promise<void> {
    this.onRenew?.();
    const reply = await this.type.provider.renewEphemeral(this.type.name, this.privateData);
    this.diagnostics.push(...reply.diagnostics);
    if (!hasErrors(reply.diagnostics)) this.accept(reply);
  }
}
