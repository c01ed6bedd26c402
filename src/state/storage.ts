import type { LockInfo } from "./lock.js";

export interface Snapshot {
  /** Empty when nothing is stored. */
  readonly bytes: Uint8Array;
  /** Changes whenever the bytes do. */
  readonly version: string;
}

export const NO_SNAPSHOT: Snapshot = { bytes: new Uint8Array(), version: "" };

export type LockAttempt =
  | { readonly kind: "acquired"; release(): Promise<void> }
  | { readonly kind: "busy"; readonly holder: LockInfo | undefined };

/** All that a backend must do for one workspace. Journal, snapshots and recovery are the same for each. */
export interface Storage {
  /** For messages. Holds no credentials. */
  readonly name: string;
  /** Others cannot see the journal of a remote state, so its snapshots are more frequent. */
  readonly isRemote: boolean;
  /** Set when writes go to another place than reads, so that even an unchanged state must be written. */
  readonly isCopy?: boolean;
  /** Set when no write can succeed, so that no change may start. */
  readonly isReadOnly?: boolean;
  read(): Promise<Snapshot>;
  /** All or nothing. Gives the new version, or undefined if the stored one is not `expected`. */
  write(bytes: Uint8Array, expected: string): Promise<string | undefined>;
  tryLock(info: LockInfo): Promise<LockAttempt>;
  forceUnlock(id: string): Promise<void>;
}

/** A state and the files on this computer that go with it. */
export interface StateLocation {
  readonly storage: Storage;
  /** Absent for a state that dies with the process. */
  readonly journal?: string | undefined;
  /** The journal of the state being copied, read while the copy has none of its own. */
  readonly sourceJournal?: string | undefined;
  /** Where to leave the state if it cannot be stored. */
  readonly rescueDirectory?: string | undefined;
}
