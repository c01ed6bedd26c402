import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { diskFiles, type FileSource, memoryFiles } from "../config/files.js";
import { fail } from "../diagnostics/diagnostic.js";
import { readLockFile, sameLocks } from "../install/lock-file.js";
import type { Site } from "../install/site.js";
import { checkWorkspaceName } from "../state/workspaces.js";
import { OpenBackends } from "./backends.js";
import type { ProjectEvent, ProjectOptions, RunOptions } from "./options.js";
import { ProviderSupply } from "./providers.js";
import { diagnosticReporter, type Perform, type Run } from "./run.js";
import { openSite } from "./site.js";
import { selectedWorkspace } from "./workspaces.js";

/** Runs a project's operations one at a time, and owns what outlives them: providers and a temporary folder. */
export class Operations {
  readonly site: Site;
  readonly #options: ProjectOptions;
  readonly #files: FileSource;
  readonly #closing = new AbortController();
  #providers: ProviderSupply | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  static async open(options: ProjectOptions): Promise<Operations> {
    if (options.directory !== undefined) return new Operations(resolve(options.directory), options);
    const { memoryBackend } = await import("../state/backends/memory.js");
    const directory = await mkdtemp(join(tmpdir(), "groundplan-"));
    try {
      return new Operations(directory, { ...options, backend: options.backend ?? memoryBackend() });
    } catch (thrown) {
      await rm(directory, { recursive: true });
      throw thrown;
    }
  }

  private constructor(directory: string, options: ProjectOptions) {
    this.#options = options;
    this.site = openSite(directory, options.environment ?? {}, options.originalDirectory);
    this.#files = options.files ? overlay(options.files, diskFiles(directory)) : diskFiles(directory);
  }

  readonly perform: Perform = (options, work) => {
    const result = this.#queue.then(() => this.#start(options, work));
    this.#queue = result.catch(() => {});
    return result;
  };

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#queue;
    await this.#providers?.pool.close();
    if (this.#options.directory === undefined) await rm(this.site.directory, { recursive: true, force: true });
  }

  async #start<T>(own: RunOptions, work: (run: Run) => Promise<T>): Promise<T> {
    if (this.#closing.signal.aborted) fail("The project is closed", "Open it again to use it.");
    const providers = await this.#currentProviders();
    const interruption = new AbortController();
    const interrupt = (): void => {
      interruption.abort();
      void providers.pool.stop();
    };
    const signals = [this.#closing.signal, this.#options.signal, own.signal].filter((signal) => signal !== undefined);
    if (signals.some((signal) => signal.aborted)) fail("Interrupted", "The operation was stopped before it began.");

    const run = this.#createRun(own, providers, interruption.signal);
    for (const signal of signals) signal.addEventListener("abort", interrupt);
    try {
      run.report(this.site.config.diagnostics);
      return await work(run);
    } catch (thrown) {
      if (thrown instanceof Error && thrown.name === "AbortError") fail("Interrupted", "The operation was stopped.");
      throw thrown;
    } finally {
      for (const signal of signals) signal.removeEventListener("abort", interrupt);
      await run.backends.close();
    }
  }

  #createRun(own: RunOptions, providers: ProviderSupply, signal: AbortSignal): Run {
    const shared = this.#options;
    const emit = (event: ProjectEvent): void => {
      shared.onEvent?.(event);
      own.onEvent?.(event);
    };
    const options: ProjectOptions = {
      ...shared,
      variables: { ...shared.variables, ...own.variables },
      variableOptions: [...(shared.variableOptions ?? []), ...(own.variableOptions ?? [])],
      askVariable: own.askVariable ?? shared.askVariable,
      lock: own.lock ?? shared.lock,
      lockTimeoutMs: own.lockTimeoutMs ?? shared.lockTimeoutMs,
      parallelism: own.parallelism ?? shared.parallelism,
    };
    const { parallelism = 1 } = options;
    if (!Number.isInteger(parallelism) || parallelism < 1)
      fail("Invalid parallelism", "It must be a whole number above zero.");
    return {
      site: this.site,
      files: this.#files,
      options,
      originalDirectory: shared.originalDirectory ?? this.site.directory,
      workspace: shared.workspace === undefined ? selectedWorkspace(this.site) : checkWorkspaceName(shared.workspace),
      signal,
      providers,
      backends: new OpenBackends(this.site),
      emit,
      report: diagnosticReporter(emit),
    };
  }

  /** Providers stay running between operations, until the lock file chooses other ones. */
  async #currentProviders(): Promise<ProviderSupply> {
    if (this.#providers && sameLocks(this.#providers.locks, readLockFile(this.site.directory))) return this.#providers;
    await this.#providers?.pool.close();
    this.#providers = undefined;
    this.#providers = await ProviderSupply.open(this.site, this.#options);
    return this.#providers;
  }
}

/** The given files stand in for their folders. Any other folder, such as a downloaded module's, is on the disk. */
function overlay(files: NonNullable<ProjectOptions["files"]>, disk: FileSource): FileSource {
  const texts = Object.entries(files).map(
    ([path, content]) => [path, typeof content === "string" ? content : JSON.stringify(content, null, 2)] as const,
  );
  const memory = memoryFiles(new Map(texts));
  return {
    list: async (directory) => (await memory.list(directory)) ?? disk.list(directory),
    read: (path) => memory.read(path).catch(() => disk.read(path)),
  };
}
