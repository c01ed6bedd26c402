// A kill is played by copying the folder before each write, sync, truncate, rename and removal, and midway through writes.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { digestOf } from "../../src/state/journal/replay.js";
import { stringValue } from "../../src/values/value.js";
import { Folder } from "../support/cli.js";
import { disk } from "./disk-spy.js";
import { create, interruptedOf, keysOf, LOCKED, localStore, operation, put, withSession } from "./support.js";

vi.mock("node:fs", async (original) => (await import("./disk-spy.js")).spyOn(await original()));
afterEach(() => {
  disk.before = undefined;
  vi.useRealTimers();
});

/** What the run had been promised when it was cut. */
interface Promised {
  readonly present: Set<string>;
  readonly absent: Set<string>;
  readonly begun: Set<string>;
}

interface Cut {
  readonly where: string;
  readonly files: Record<string, Buffer>;
  readonly promised: Promised;
}

async function cutsOf(folder: string, promised: Promised, run: () => Promise<unknown>): Promise<Cut[]> {
  const cuts = new Map<string, Cut>();
  const cut = (where: string) => {
    const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
    const key = [
      ...Object.entries(files).map(([name, bytes]) => name + digestOf(bytes)),
      ...Object.values(promised).map((set) => set.size),
    ];
    cuts.set(key.join(), { where, files, promised: structuredClone(promised) });
  };
  disk.before = (call, { length, write }) => {
    cut(`before ${call}, cut ${cuts.size}`);
    if (call !== "writeSync" || length < 2) return;
    for (const part of [length >> 1, length - 1]) {
      write(part);
      cut(`after ${part} of ${length} bytes, cut ${cuts.size}`);
    }
  };
  await run();
  disk.before = undefined;
  return [...cuts.values()];
}

async function createPromising(session, promised: Promised, address: string) {
  await session.begin(operation("create", address));
  promised.begun.add(address);
  await session.finish(operation("create", address), [put(address)]);
  promised.present.add(address);
}

async function check(store, { where, promised }: Cut) {
  const { state, diagnostics } = await store.read();
  const known = [...keysOf(state), ...interruptedOf(state)];
  expect(diagnostics, where).toEqual([]);
  expect(keysOf(state), where).toEqual(expect.arrayContaining([...promised.present]));
  expect(known, where).toEqual(expect.arrayContaining([...promised.begun]));
  expect(known.length, where).toBe(new Set(known).size);
  expect(
    known.filter((key) => promised.absent.has(key)),
    where,
  ).toEqual([]);
  expect((await store.read()).state.serial, where).toBe(state.serial);
  return state;
}

function restore(folder: Folder, cut: Cut) {
  for (const name of readdirSync(folder.path)) rmSync(join(folder.path, name));
  folder.write(cut.files);
}

test.each([
  ["a new state", false, {}],
  ["an existing state with no backup", true, { backup: "-" }],
  ["an existing state", true, {}],
])("a kill at any point of a run on %s, or of its recovery, loses nothing", async (_name, exists, files) => {
  const folder = new Folder();
  const store = await localStore(folder.path, files);
  const promised = { present: new Set(exists ? ["t.kept"] : []), absent: new Set<string>(), begun: new Set<string>() };
  if (exists)
    await withSession(store.open(LOCKED), (session) =>
      session.record([put("t.kept"), put("t.long", { id: "x".repeat(900) })]),
    );
  const { serial } = (await store.read()).state;

  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const cuts = await cutsOf(folder.path, promised, () =>
    withSession(store.open(LOCKED), async (session) => {
      await Promise.all(["t.a", "t.b"].map((address) => createPromising(session, promised, address)));
      await session.begin(operation("create", "t.hung"));
      promised.begun.add("t.hung");
      // A snapshot runs beside the next steps.
      vi.runOnlyPendingTimers();
      await session.begin(operation("delete", "t.long"));
      await session.finish(operation("delete", "t.long"), [{ kind: "remove", key: "t.long" }]);
      promised.absent.add("t.long");
      await createPromising(session, promised, "t.c");
      await session.record([{ kind: "outputs", outputs: new Map([["o", stringValue("v")]]) }]);
    }),
  );
  expect(cuts.length).toBeGreaterThan(50);

  for (const [index, cut] of cuts.entries()) {
    restore(folder, cut);
    const state = await check(store, cut);
    if (cut.promised.begun.size > 0) expect(state.serial, cut.where).toBeGreaterThan(serial);

    const next = structuredClone(cut.promised);
    const recover = () => withSession(store.open(LOCKED), (session) => createPromising(session, next, "t.next"));
    const cutsAgain = exists && !files.backup && index % 3 === 0;
    const laterCuts = cutsAgain ? await cutsOf(folder.path, next, recover) : await recover().then(() => []);
    const stored = folder.readJson("terraform.tfstate").resources.map(({ name }) => `t.${name}`);
    expect(stored, cut.where).toEqual([...keysOf(state), "t.next"].sort());

    for (const later of laterCuts) {
      restore(folder, later);
      const again = await check(store, { ...later, where: `${cut.where}, then ${later.where}` });
      if (later.promised.begun.has("t.next")) expect(again.serial).toBeGreaterThan(state.serial);
    }
  }
});

test("begin and finish resolve only after a sync, which concurrent steps share", async () => {
  const store = await localStore(new Folder().path);
  await withSession(store.open(LOCKED), async (session) => {
    await create(session, "t.first");
    const calls = [];
    disk.before = (call) => calls.push(call);
    await Promise.all(Array.from({ length: 10 }, (_, index) => create(session, `t.n[${index}]`)));
    const round = [...Array(10).fill("writeSync"), "fdatasync"];
    expect(calls).toEqual([...round, ...round]);
  });
});
