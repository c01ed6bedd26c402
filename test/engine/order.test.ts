import { describe, expect, test } from "vitest";
import { CREATE_FIRST, thing, World } from "./world.js";

const PARENT = (name) => `parent = cloud_thing.${name}.id`;
const USES = (name) => `uses = [cloud_thing.${name}.id]`;

describe("create-before-destroy that a dependent forces", () => {
  const top = thing("top", "value = cloud_thing.base.name", CREATE_FIRST);

  test("holds in a saved plan although the dependent does not change", async () => {
    const world = await World.with(thing("base", "key = 1") + top);
    const { actions, plan, bytes } = await world.plan(thing("base", "key = 2") + top);
    expect(actions).toEqual({ "cloud_thing.base": "create-then-delete" });
    expect(plan.resources.get("cloud_thing.base").forcedBy).toBe("cloud_thing.top");
    expect((await world.applySaved(bytes)).calls).toEqual(["create base-2", "delete base-1"]);
  });

  test("is stored, so that removing the resource next has no cycle", async () => {
    const user = thing("top", USES("base"), CREATE_FIRST);
    const world = await World.with(thing("base", "value = 1") + user);
    expect(await world.converge(thing("base", "value = 2") + user)).toEqual(["update base-1"]);
    expect(world.object("cloud_thing.base").createBeforeDestroy).toBe(true);
    expect(await world.converge(thing("top", "key = 2", CREATE_FIRST))).toEqual([
      "create top-2",
      "delete top-1",
      "delete base-1",
    ]);
  });

  test("is stored and withdrawn by applies that change nothing", async () => {
    const plain = thing("base") + thing("top", "value = cloud_thing.base.name");
    const world = await World.with(plain);
    expect(await world.converge(thing("base") + top)).toEqual([]);
    expect(world.object("cloud_thing.base").createBeforeDestroy).toBe(true);
    await world.converge(plain);
    expect(world.object("cloud_thing.base").createBeforeDestroy).toBe(false);
  });
});

test.each([
  [
    "replaces inwards, then outwards",
    thing("a") + thing("b", PARENT("a")),
    thing("a", "key = 2") + thing("b", PARENT("a")),
    ["delete b-1", "delete a-1", "create a-2", "create b-2"],
  ],
  [
    "updates users before a create-first object goes",
    thing("a", CREATE_FIRST) + thing("b", USES("a")),
    thing("a", "key = 2", CREATE_FIRST) + thing("b", USES("a")),
    ["create a-2", "update b-1", "delete a-1"],
  ],
  [
    "deletes a removed dependent before an update",
    thing("a") + thing("b", PARENT("a")),
    thing("a", "value = 2"),
    ["delete b-1", "update a-1"],
  ],
  [
    "turns a dependency round while replacing both ends",
    thing("a") + thing("b", PARENT("a")),
    thing("a", PARENT("b")) + thing("b"),
    ["delete b-1", "delete a-1", "create b-2", "create a-2"],
  ],
  [
    "replaces what a removed create-first object used",
    thing("a") + thing("b", PARENT("a"), CREATE_FIRST),
    thing("a", "key = 2"),
    ["delete b-1", "delete a-1", "create a-2"],
  ],
  [
    "creates first when the old object cannot be let go of sooner",
    thing("a") + thing("b", PARENT("a"), CREATE_FIRST) + thing("c", USES("b")),
    thing("a", "key = 2") + thing("c", USES("a")),
    ["create a-2", "update c-1", "delete b-1", "delete a-1"],
  ],
  [
    "deletes a removed object before the moved one that it used",
    thing("a") + thing("b", PARENT("a")),
    `${thing("z", 'name = "a"', "key = 2")}moved {\nfrom = cloud_thing.a\nto = cloud_thing.z\n}`,
    ["delete b-1", "delete a-1", "create a-2"],
  ],
])("%s", async (_name, before, after, calls) => {
  const world = await World.with(before);
  expect(await world.converge(after)).toEqual(calls);
});

test("deletes through the old provider configuration when its source is replaced", async () => {
  const files = (key) => `${thing("cluster", `key = ${key}`)}${thing("pod", "provider = cloud.inside", `key = ${key}`)}
    provider "cloud" {
      alias  = "inside"
      region = cloud_thing.cluster.id
    }`;
  const world = await World.with(files(1));
  expect(await world.converge(files(2))).toEqual([
    "delete pod-1",
    "delete cluster-1",
    "create cluster-2",
    "create pod-2",
  ]);
  expect(world.cloud.things.get("pod-2").region).toBe("cluster-2");
});

test("gets out of a cycle that another tool left among stored dependencies", async () => {
  const world = await World.with(thing("a") + thing("b", USES("a")));
  world.state.objects.get("cloud_thing.a").dependencies = ["cloud_thing.b"];
  world.files = thing("a", USES("b")) + thing("b");
  expect(await world.destroy()).toEqual(["delete b-1", "delete a-1"]);
});

test("where stored dependencies contradict each other, believes the one that the values bear out", async () => {
  for (const [user, used] of ["ab", "ba"]) {
    const world = await World.with(thing(used) + thing(user, USES(used)));
    world.state.objects.get(`cloud_thing.${used}`).dependencies = [`cloud_thing.${user}`];
    expect(await world.converge("")).toEqual([`delete ${user}-1`, `delete ${used}-1`]);
  }
});

test("joins two groups of instances through one barrier", async () => {
  const { plan } = await new World().plan(
    thing("a", "count = 50") + thing("b", "count = 50", "depends_on = [cloud_thing.a]"),
  );
  expect(plan.steps.flatMap(({ after }) => after)).toHaveLength(100);
});

test("walks a chain deeper than the stack", async () => {
  const locals = Array.from({ length: 8_000 }, (_, index) => `l${index + 1} = local.l${index}`);
  const world = await World.with(
    `locals {\nl0 = cloud_thing.a.id\n${locals.join("\n")}\n}\n${thing("a")}${thing("b", "value = local.l8000")}`,
  );
  expect(world.object("cloud_thing.b")).toMatchObject({ value: "a-1", dependencies: ["cloud_thing.a"] });
});
