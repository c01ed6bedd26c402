import { expect, test } from "vitest";
import { thing, World } from "./world.js";

const ROUND = { allowDeferral: true };
const deferred = ({ plan }) => plan.deferred.map(({ address, reason }) => `${address} ${reason}`);

test("unknown keys defer a resource and its dependents, and the rest goes ahead", async () => {
  const files =
    thing("seed") +
    thing("keyed", "for_each = toset([cloud_thing.seed.id])") +
    thing("after", "depends_on = [cloud_thing.keyed]");
  const world = new World();
  expect(deferred(await world.plan(files, ROUND))).toEqual([
    "cloud_thing.after deferred_prereq",
    "cloud_thing.keyed[*] instance_count_unknown",
  ]);
  expect(await world.converge(files, ROUND)).toEqual(["create seed-1"]);
  expect(await world.converge(files, ROUND)).toEqual(["create keyed-1", "create after-1"]);
});

test("objects whose keys become unknown are kept, with what they use", async () => {
  const inner = `variable "on" {}\n${thing("a", "parent = var.on")}`;
  const call = (keys, on) => `module "m" {\nsource = "./m"\nfor_each = toset([${keys}])\non = ${on}\n}\n`;
  const world = await World.with({ "main.tf": thing("base") + call('"x"', "cloud_thing.base.id"), "m/main.tf": inner });
  const round = await world.plan(
    { "main.tf": thing("seed") + call("cloud_thing.seed.id", "null"), "m/main.tf": inner },
    ROUND,
  );
  expect(round.actions).toEqual({ "cloud_thing.seed": "create" });
  expect(deferred(round)).toEqual([
    "cloud_thing.base deferred_prereq",
    "module.m[*].cloud_thing.a instance_count_unknown",
  ]);
});

test("a provider may defer, and outputs that stay unknown are not stored", async () => {
  const world = new World();
  world.cloud.faults.set("plan b", "defer");
  const outputs = 'output "a" { value = cloud_thing.a.id }\noutput "b" { value = upper(cloud_thing.b.id) }';
  expect(await world.converge(thing("a") + thing("b") + outputs, ROUND)).toEqual(["create a-1"]);
  expect(world.outputs).toEqual({ a: "a-1" });
});
