import { expect, test } from "vitest";
import { formatInstance } from "../../src/config/addresses.js";
import { parseInstanceAddress, parseTarget } from "../../src/config/parse-address.js";
import { memoryRecorder } from "../../src/state/memory.js";
import { EMPTY_STATE, objectKey } from "../../src/state/model.js";
import { editsForMoves, editsForTransfer, findMoves } from "../../src/state/move.js";
import { checkPush, listInstances, removeInstances, replaceProvider, setTainted } from "../../src/state/operations.js";
import { interruptedOf, keysOf, operation, put, thing } from "./support.js";

const STATE = {
  ...EMPTY_STATE,
  lineage: "one",
  serial: 5,
  objects: new Map(
    [
      thing('module.m["x"].t_a.in', { dependencies: ["t_a.net"] }),
      thing("t_a.n[10]"),
      thing("t_a.n[2]", { tainted: true }),
      thing("t_a.net"),
      thing("t_a.net", { deposed: "00000001", id: "older" }),
      thing("t_a.user", { dependencies: ["module.m.t_a.in", "t_a.n", "t_a.net"] }),
    ].map((object) => [objectKey(object), object]),
  ),
  interrupted: new Map([["t_a.lost", operation("create", "t_a.lost")]]),
};

async function after(edits, state = STATE) {
  const recorder = memoryRecorder(state);
  await recorder.record(edits);
  return recorder.state;
}

const move = (from, to) => findMoves(STATE, STATE, parseTarget(from), parseTarget(to));

test.each([
  [[], undefined, ["t_a.n[2]", "t_a.n[10]", "t_a.net", "t_a.user", 'module.m["x"].t_a.in']],
  [["module.m", "t_a.n[2]"], undefined, ["t_a.n[2]", 'module.m["x"].t_a.in']],
  [[], "t_a.user", ["t_a.user"]],
])("list %j with id %s", (targets, id, expected) => {
  expect(listInstances(STATE, targets.map(parseTarget), id).map(formatInstance)).toEqual(expected);
});

test.each([
  ["t_a.net", "t_a.web", ["t_a.web", "t_a.web (deposed object 00000001)"], ["module.m.t_a.in", "t_a.n", "t_a.web"]],
  [
    "t_a.n",
    "module.k.t_a.n",
    ["module.k.t_a.n[10]", "module.k.t_a.n[2]"],
    ["module.k.t_a.n", "module.m.t_a.in", "t_a.net"],
  ],
  ["t_a.n[2]", "t_a.one", ["t_a.one"], ["module.m.t_a.in", "t_a.n", "t_a.net", "t_a.one"]],
  ["t_a.n[2]", "t_a.n[3]", ["t_a.n[3]"], ["module.m.t_a.in", "t_a.n", "t_a.net"]],
  [
    "module.m",
    "module.a.module.b",
    ['module.a.module.b["x"].t_a.in'],
    ["module.a.module.b.t_a.in", "t_a.n", "t_a.net"],
  ],
  ['module.m["x"]', "module.m", ["module.m.t_a.in"], ["module.m.t_a.in", "t_a.n", "t_a.net"]],
])("mv %s %s, and dependencies follow", async (from, to, added, dependencies) => {
  const state = await after(editsForMoves(STATE, move(from, to)));
  expect(keysOf(state).filter((key) => !STATE.objects.has(key))).toEqual(added);
  expect(state.objects.size).toBe(STATE.objects.size);
  expect(state.objects.get("t_a.user").dependencies).toEqual(dependencies);
});

test("mv to another state", async () => {
  const { source, destination } = editsForTransfer(
    findMoves(STATE, EMPTY_STATE, parseTarget("t_a.n"), parseTarget("t_a.n")),
  );
  expect(keysOf(await after(destination, EMPTY_STATE))).toEqual(["t_a.n[10]", "t_a.n[2]"]);
  expect((await after(source)).objects.size).toBe(4);
});

test("rm drops deposed objects and dismisses an interrupted create", async () => {
  const { addresses, edits } = removeInstances(STATE, ["t_a.net", "t_a.lost"].map(parseTarget));
  const state = await after(edits);
  expect(addresses.map(formatInstance)).toEqual(["t_a.lost", "t_a.net"]);
  expect([state.objects.size, interruptedOf(state)]).toEqual([4, []]);
});

test("replace-provider keeps the alias, and finds a legacy provider under either host", async () => {
  const provider = { module: [], source: "registry.terraform.io/-/aws", alias: "east" };
  const state = await after([put("aws_a.b", { provider })]);
  const { addresses, edits } = replaceProvider(state, "registry.opentofu.org/-/aws", "h.io/n/aws");
  expect(addresses.map(formatInstance)).toEqual(["aws_a.b"]);
  expect((await after(edits, state)).objects.get("aws_a.b").provider).toEqual({ ...provider, source: "h.io/n/aws" });
});

test("taint and untaint", async () => {
  const state = await after([
    ...setTainted(STATE, parseInstanceAddress("t_a.net"), true),
    ...setTainted(STATE, parseInstanceAddress("t_a.n[2]"), false),
  ]);
  expect([...state.objects].flatMap(([key, object]) => (object.tainted ? key : []))).toEqual(["t_a.net"]);
});

test.each([
  ["list of nothing", () => listInstances(STATE, [parseTarget("t_a.none")]), "t_a.none"],
  ["rm of nothing", () => removeInstances(STATE, ["t_a.net", "t_a.none"].map(parseTarget)), "t_a.none"],
  ["mv of nothing", () => move("t_a.none", "t_a.b"), "t_a.none"],
  ["mv onto an instance", () => move("t_a.net", "t_a.n[2]"), "t_a.n[2]"],
  ["mv onto a resource", () => move("t_a.net", "t_a.n"), "in use"],
  ["mv to another type", () => move("t_a.net", "t_b.net"), "types differ"],
  ["mv of a module to a resource", () => move("module.m", "t_a.b"), "only move to a module"],
  ["taint of a whole resource", () => setTainted(STATE, parseInstanceAddress("t_a.n"), true), "such as t_a.n[2]"],
  ["untaint of a sound object", () => setTainted(STATE, parseInstanceAddress("t_a.net"), false), "not tainted"],
  ["push of another lineage", () => checkPush(STATE, { ...STATE, lineage: "two", serial: 9 }), "unrelated"],
  ["push of an older state", () => checkPush(STATE, { ...STATE, serial: 4 }), "older"],
  ["push of an edit under the same serial", () => checkPush(STATE, { ...STATE, objects: new Map() }), "same serial"],
])("%s is refused", (_name, act, message) => {
  expect(act).toThrow(message);
});

test.each([
  ["the same state", STATE, STATE],
  ["a later one", STATE, { ...STATE, serial: 6, objects: new Map() }],
  ["any state over an empty one", { ...EMPTY_STATE, lineage: "two", serial: 9 }, STATE],
])("push of %s is allowed", (_name, current, pushed) => {
  expect(() => checkPush(current, pushed)).not.toThrow();
});
