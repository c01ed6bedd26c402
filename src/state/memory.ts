import { randomUUID } from "node:crypto";
import { changesContent, type Entry, Ledger } from "./ledger.js";
import { EMPTY_STATE, type State, type StateRecorder } from "./model.js";

/** Keeps a state nowhere but in memory. */
export function memoryRecorder(state: State = EMPTY_STATE): StateRecorder {
  const ledger = new Ledger(state);
  async function advance(entries: readonly Entry[]): Promise<void> {
    const { lineage, serial } = ledger.state;
    if (entries.some(changesContent)) ledger.identify(lineage || randomUUID(), serial + 1);
  }
  return {
    get state(): State {
      return ledger.state;
    },
    begin: (operation) => advance(ledger.begin(operation)),
    finish: (operation, edits) => advance(ledger.finish(operation, edits)),
    record: (edits) => advance(ledger.record(edits)),
  };
}
