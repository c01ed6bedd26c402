import { expect, test } from "vitest";
import { thing, World } from "./world.js";

const CHAIN =
  thing("net") +
  thing("db", "parent = cloud_thing.net.id") +
  thing("app", "parent = cloud_thing.db.id") +
  thing("other");
const names = (calls) => calls.map((call) => call.split(/[ -]/)[1]).sort();

test.each([
  ["a target takes what it depends on", { targets: ["cloud_thing.db"] }, ["db", "net"]],
  ["an exclusion takes its dependents with it", { excludes: ["cloud_thing.db"] }, ["net", "other"]],
])("%s", async (_name, options, created) => {
  expect(names(await new World().converge(CHAIN, options))).toEqual(created);
});

test.each([
  ["a destroyed target takes its dependents", { targets: ["cloud_thing.db"] }, ["app", "db"]],
  ["an exclusion from a destroy keeps what it uses", { excludes: ["cloud_thing.db"] }, ["app", "other"]],
])("%s", async (_name, options, deleted) => {
  expect(names(await (await World.with(CHAIN)).destroy(options))).toEqual(deleted);
});

test("a target never deletes an instance that it merely depends on", async () => {
  const files = (site) =>
    thing("bucket", `for_each = toset(["${site}"])`) +
    thing("page", `for_each = toset(["${site}"])`, "parent = cloud_thing.bucket[each.key].id");
  const world = await World.with(files("old"));
  expect(await world.converge(files("new"), { targets: ['cloud_thing.page["new"]'] })).toEqual([
    "create bucket-2",
    "create page-2",
  ]);
});

test("targeting one module instance leaves the others alone", async () => {
  const world = await World.with({
    "main.tf": 'module "m" {\nsource = "./m"\ncount = 2\n}',
    "m/main.tf": thing("a") + thing("b", "parent = cloud_thing.a.id"),
  });
  await world.destroy({ targets: ["module.m[0].cloud_thing.a"] });
  expect([...world.state.objects.keys()].sort()).toEqual(["module.m[1].cloud_thing.a", "module.m[1].cloud_thing.b"]);
});

test("a targeted apply updates only the outputs that it covers", async () => {
  const outputs = 'output "db" { value = cloud_thing.db.id }\noutput "app" { value = cloud_thing.app.id }';
  expect((await World.with(CHAIN + outputs, { targets: ["cloud_thing.db"] })).outputs).toEqual({ db: "db-1" });
});
