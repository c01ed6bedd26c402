import type { Backend } from "../backend.js";
import type { LockInfo } from "../lock.js";
import { type LockAttempt, NO_SNAPSHOT, type Snapshot, type Storage } from "../storage.js";
import { createStore } from "../store.js";
import { checkDeletable, checkWorkspaceName, listWorkspaces } from "../workspaces.js";

/** Workspaces, locks and serials as in any backend, for as long as the object lives. Touches no disk. */
export function memoryBackend(): Backend {
  const storages = new Map<string, MemoryStorage>();
  function storageOf(workspace: string): MemoryStorage {
    const storage = storages.get(workspace) ?? new MemoryStorage(`memory (${checkWorkspaceName(workspace)})`);
    storages.set(workspace, storage);
    return storage;
  }
  return {
    workspaces: async () => listWorkspaces([...storages.keys()].filter((name) => storageOf(name).holdsState)),
    deleteWorkspace: async (name) => void storages.delete(checkDeletable(name)),
    store: (workspace) => createStore(() => ({ storage: storageOf(workspace) })),
    close: async () => {},
  };
}

class MemoryStorage implements Storage {
  readonly isRemote = false;
  private snapshot = NO_SNAPSHOT;
  private holder: LockInfo | undefined;

  constructor(readonly name: string) {}

  get holdsState(): boolean {
    return this.snapshot !== NO_SNAPSHOT;
  }

  async read(): Promise<Snapshot> {
    return this.snapshot;
  }

  async write(bytes: Uint8Array, expected: string): Promise<string | undefined> {
    if (expected !== this.snapshot.version) return undefined;
    this.snapshot = { bytes, version: String(Number(expected) + 1) };
    return this.snapshot.version;
  }

  async tryLock(info: LockInfo): Promise<LockAttempt> {
    if (this.holder) return { kind: "busy", holder: this.holder };
    this.holder = info;
    return { kind: "acquired", release: () => this.forceUnlock(info.ID) };
  }

  async forceUnlock(id: string): Promise<void> {
    if (this.holder?.ID !== id) throw new Error(`No lock has the ID ${id}`);
    this.holder = undefined;
  }
}
