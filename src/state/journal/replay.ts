import { createHash } from "node:crypto";
import { parseInstanceAddress } from "../../config/parse-address.js";
import { serializeState } from "../format.js";
import { type Entry, Ledger } from "../ledger.js";
import type { Operation, State } from "../model.js";
import type { Base, JournalRecord } from "./records.js";

export function digestOf(data: Uint8Array | string): string {
  return createHash("sha256").update(data).digest("hex");
}

export function entriesOf(records: readonly JournalRecord[]): Entry[] {
  return records.flatMap((record) => (record.kind === "entries" ? record.entries : []));
}

/** Whether the stored state is the journal's base or one of its snapshots, and so nobody else's work. */
export function journalMatches(
  stored: State,
  bytes: Uint8Array,
  base: Base,
  records: readonly JournalRecord[],
): boolean {
  if (stored.serial === base.serial && (stored.lineage === base.lineage || bytes.length === 0)) return true;
  // A serial is not enough here: the snapshot may have failed, and a peer then have used the same number.
  const digests = records.flatMap((record) =>
    record.kind === "snapshot" && record.serial === stored.serial ? [record.digest] : [],
  );
  if (digests.length === 0) return false;
  // A server may hand the JSON back respaced.
  return digests.includes(digestOf(bytes)) || digests.includes(digestOf(serializeState(stored)));
}

/** Each entry sets a part of the state outright, so playing them all suits the base and any later snapshot. */
export function replay(stored: State, base: Base, records: readonly JournalRecord[]): State {
  const interrupted = new Map<string, Operation>(
    base.interrupted.map((address) => [address, { action: "create", address: parseInstanceAddress(address) }]),
  );
  const ledger = new Ledger({ ...stored, interrupted });
  for (const entry of entriesOf(records)) ledger.play(entry);
  const serial = serialAfter(base, records);
  ledger.identify(base.lineage, serial);
  return ledger.state;
}

/** Counts as the session did: the first entries after a run begins or a snapshot is taken raise the serial. */
function serialAfter(base: Base, records: readonly JournalRecord[]): number {
  let settled = base.serial;
  let isRaised = false;
  for (const record of records) {
    isRaised = record.kind === "entries";
    if (record.kind !== "entries") settled = record.serial;
  }
  return isRaised ? settled + 1 : settled;
}
