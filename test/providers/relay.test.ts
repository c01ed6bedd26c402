import { setImmediate as tick } from "node:timers/promises";
import { create, toBinary } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { DiagnosticsResponseSchema } from "../../src/providers/plugin/generated/plugin_pb.js";
import { Relay } from "../../src/providers/plugin/relay.js";
import { diagnosticsToWire } from "../../src/providers/plugin/wire.js";

const NOTHING = new Uint8Array();
const REFUSAL = toBinary(
  DiagnosticsResponseSchema,
  create(DiagnosticsResponseSchema, { diagnostics: diagnosticsToWire([{ severity: "error", summary: "expired" }]) }),
);

/** A relay that moves on after every 20 calls, and the processes that it has had. */
function relayed({ laterAnswer = NOTHING } = {}) {
  const processes = [];
  const working = new Map();
  const start = () => {
    const process = {
      calls: [],
      closed: false,
      async call(method) {
        expect(process.closed).toBe(false);
        process.calls.push(method);
        if (method === "configure") return process === processes[0] ? NOTHING : laterAnswer;
        const call = {};
        working.set(call, process);
        expect(new Set(working.values()).size).toBe(1);
        await tick();
        working.delete(call);
        return NOTHING;
      },
      async close() {
        process.closed = true;
      },
    };
    processes.push(process);
    return process;
  };
  const relay = new Relay(start(), async () => start(), 20);
  const run = async (...first) => {
    for (const method of ["configure", ...first]) await relay.call(method, NOTHING);
    const lane = async () => {
      for (let turn = 0; turn < 25; turn++) await relay.call("plan", NOTHING);
    };
    await Promise.all([lane(), lane(), lane(), lane()]);
    await relay.close();
    expect(processes.filter(({ closed }) => !closed)).toEqual([]);
    return processes.map(({ calls }) => calls.filter((method) => method === "plan").length);
  };
  return { processes, run };
}

test("work moves to configured processes, of which no two work at once", async () => {
  const { processes, run } = relayed();
  const served = await run("open", "close");
  expect(served.reduce((a, b) => a + b)).toBe(100);
  expect(Math.max(...served)).toBeLessThan(35);
  for (const { calls } of processes) expect(calls.lastIndexOf("configure")).toBe(0);
});

test.each(["open", "stop"])("a process that has served %s keeps its work", async (method) => {
  expect(await relayed().run(method)).toEqual([100]);
});

test("the old process carries on when a new one refuses the configuration", async () => {
  const served = await relayed({ laterAnswer: REFUSAL }).run();
  expect(served.slice(0, 2)).toEqual([100, 0]);
});
