import { describe, expect, test } from "vitest";
import { thing, World } from "./world.js";

const rule = (kind, condition, message = "no") =>
  `${kind} {\ncondition = ${condition}\nerror_message = "${message}"\n}`;
const lifecycle = (...lines) => `lifecycle {\n${lines.join("\n")}\n}`;
const REQUIRE_CLOUD = 'terraform {\nrequired_providers {\ncloud = { source = "hashicorp/cloud" }\n}\n}\n';

test("a bad reference, type or cycle hides no fault elsewhere", async () => {
  const { errors } = await new World().validate(`locals {
      a = var.absent
      b = local.c
      c = local.b
      d = cloud_thng.x.id
    }
    resource "cloud_thng" "x" {}
    ${thing("a", "value = [local.a, local.b, local.d][0]", 'colour = "red"')}`);
  expect(errors).toEqual(["cloud_thng", "absent", "Cycle", "colour"].map((text) => expect.stringContaining(text)));
});

test("one run reports every bad reference, with near misses", async () => {
  const { errors } = await new World().validate(`variable "size" {}
    ${thing("many", "count = 2")}
    locals {
      a = var.sise
      b = cloud_thing.many.id
      c = cloud_thing.many[0].vaule
      d = each.key
      e = module.absent.id
    }
    resource "cloud_thng" "x" {}`);
  const expected = [
    'Did you mean "cloud_thing"',
    'Did you mean "size"',
    "many[0].id",
    'Did you mean "value"',
    '"each"',
    'module "absent"',
  ];
  expect(errors).toEqual(expected.map((text) => expect.stringContaining(text)));
});

test.each([
  ["a cycle", `${thing("a", "value = local.b")}locals { b = cloud_thing.a.id }`, "Cycle: cloud_thing.a, local.b"],
  ["a self-reference", thing("a", "value = cloud_thing.a.id"), "refers to itself"],
  ["a list in for_each", thing("a", 'for_each = ["x"]'), "toset()"],
  ["a sensitive for_each", thing("a", "for_each = sensitive({ x = 1 })"), "is sensitive"],
  ["a negative count", thing("a", "count = -1"), "0 or more"],
  ["a runaway count", thing("a", "count = 1e12"), "500,000"],
  ["an unknown count", thing("a") + thing("b", "count = length(cloud_thing.a.id)"), "-allow-deferral"],
  [
    "an unmarked sensitive output",
    `${thing("a", 'secret = "x"')}output "o" { value = cloud_thing.a.secret }`,
    "sensitive = true",
  ],
  [
    "a stored ephemeral value",
    `variable "t" {\nephemeral = true\ndefault = "x"\n}\n${thing("a", "value = var.t")}`,
    "write-only",
  ],
  ["a misspelt ignore_changes", thing("a", lifecycle("ignore_changes = [vaule]")), 'Did you mean "value"'],
  [
    "a failing provider function",
    `${REQUIRE_CLOUD}output "o" { value = provider::cloud::shout("") }`,
    "nothing to shout",
  ],
  ["a missing variable", 'variable "v" {}', "TF_VAR_v"],
])("refuses %s", async (_name, files, message) => {
  expect((await new World().plan(files)).errors).toEqual([expect.stringMatching(/main.tf line \d/)]);
  expect((await new World().plan(files)).errors[0]).toContain(message);
});

test("modules expand, pass values and providers, and order their readers", async () => {
  const world = await World.with({
    "main.tf": `provider "cloud" {
        alias    = "in"
        for_each = toset(["east", "west"])
        region   = each.key
      }
      provider "cloud" {
        alias  = "unused"
        region = "nowhere"
      }
      module "site" {
        source    = "./site"
        for_each  = toset(["east", "west"])
        name      = each.key
        providers = { cloud = cloud.in[each.key] }
      }
      ${thing("index", 'value = join(",", [for site in module.site : site.id])')}`,
    "site/main.tf": `${REQUIRE_CLOUD}variable "name" {}\n${thing("this", "name = var.name")}output "id" { value = cloud_thing.this.id }`,
  });
  expect(world.object("cloud_thing.index")).toMatchObject({
    value: "east-1,west-1",
    dependencies: ["module.site.cloud_thing.this"],
  });
  expect(world.cloud.things.get("west-1").region).toBe("west");
  expect(world.cloud.regionsConfigured).not.toContain("nowhere");
});

test("provider functions nest, and wait for unknown arguments", async () => {
  const call = (argument) => `provider::cloud::shout(${argument})`;
  const world = await World.with(
    `${REQUIRE_CLOUD}${thing("a")}output "o" { value = ${call(`"\${${call('"id "')}}\${cloud_thing.a.id}"`)} }`,
  );
  expect(world.outputs).toEqual({ o: "ID A-1" });
});

test("a data source waits for a change to what it names, and not otherwise", async () => {
  const files = (value) => `${thing("a", `value = ${value}`)}data "cloud_lookup" "a" { name = cloud_thing.a.name }
    output "seen" { value = data.cloud_lookup.a.value }`;
  const world = await World.with(files(1));
  expect((await world.plan()).actions).toEqual({});
  expect((await world.plan(files(2))).actions).toEqual({ "cloud_thing.a": "update", "data.cloud_lookup.a": "read" });
  await world.converge();
  expect(world.outputs).toEqual({ seen: "2" });
});

test("replace_triggered_by follows instances and attributes", async () => {
  const files = (values) =>
    thing("source", "count = 2", `value = ${JSON.stringify(values)}[count.index]`) +
    thing("paired", "count = 2", lifecycle("replace_triggered_by = [cloud_thing.source[count.index].value]")) +
    thing("picky", lifecycle("replace_triggered_by = [cloud_thing.source[1].name]"));
  const world = await World.with(files([1, 1]));
  expect((await world.plan(files([1, 2]))).actions).toEqual({
    "cloud_thing.source[1]": "update",
    "cloud_thing.paired[1]": "delete-then-create",
  });
});

test.each([
  ["a replacement", { replace: ["cloud_thing.a"] }],
  ["a destroy", { mode: "destroy" }],
])("prevent_destroy refuses %s", async (_name, options) => {
  const world = await World.with(thing("a", lifecycle("prevent_destroy = true")));
  expect((await world.plan(world.files, options)).errors).toEqual([
    expect.stringContaining("cloud_thing.a has prevent_destroy"),
  ]);
});

test("a change of sensitivity alone is an update that makes no call", async () => {
  const world = await World.with(thing("a", 'value = "x"'));
  expect((await world.plan(thing("a", 'value = sensitive("x")'))).actions).toEqual({ "cloud_thing.a": "update" });
  expect(await world.converge()).toEqual([]);
  expect(
    world
      .object("cloud_thing.a")
      .sensitivePaths.flat()
      .map(({ name }) => name),
  ).toEqual(["secret", "value"]);
});

test("an ephemeral value reaches a write-only argument and no file", async () => {
  const world = new World();
  const { bytes } = await world.plan(
    `ephemeral "cloud_session" "s" { name = "s" }\n${thing("a", "token = ephemeral.cloud_session.s.value")}`,
  );
  await world.applySaved(bytes);
  expect(world.cloud.things.get("a-1").token).toBe("token-of-s");
  expect([...world.state.objects.keys()]).toEqual(["cloud_thing.a"]);
  expect(world.object("cloud_thing.a").token).toBeNull();
});

test("a refresh-only run sees an instance that does not exist yet as unknown", async () => {
  const world = await World.with(thing("old"));
  world.cloud.things.clear();
  await world.converge(`${thing("old")}${thing("new", "count = 1")}output "id" { value = cloud_thing.new[0].id }`, {
    mode: "refresh-only",
  });
  expect([world.storedIds, world.outputs]).toEqual([[], {}]);
});

describe("conditions", () => {
  test("a failed postcondition keeps its object and stops its dependents", async () => {
    const world = new World();
    const { errors, calls } = await world.apply(
      thing("a", lifecycle(rule("postcondition", 'self.id == "x"', "${self.id} is wrong"))) +
        thing("b", "parent = cloud_thing.a.id"),
    );
    expect([errors, calls]).toEqual([[expect.stringContaining("a-1 is wrong")], ["create a-1"]]);
    expect(world.object("cloud_thing.a").tainted).toBe(false);
  });

  test("an unchanged instance is checked against what changed", async () => {
    const files = (key) =>
      thing("a", `key = ${key}`) + thing("b", lifecycle(rule("precondition", 'cloud_thing.a.id == "a-1"')));
    expect((await (await World.with(files(1))).apply(files(2))).errors).toEqual([
      expect.stringContaining("precondition failed"),
    ]);
  });

  test("a check only warns, and its result is stored", async () => {
    const world = new World();
    const { errors, warnings } = await world.apply(
      `${thing("a")}check "c" {\n${rule("assert", 'cloud_thing.a.id == "x"', "not x")}\n}`,
    );
    expect([errors, warnings]).toEqual([[], [expect.stringContaining("not x")]]);
    expect(world.state.checks).toMatchObject([
      { address: "check.c", status: "fail", instances: [{ failures: ["not x"] }] },
    ]);
  });

  test("a message that holds a sensitive value is hidden", async () => {
    const files = `variable "v" {\nsensitive = true\n${rule("validation", 'var.v == ""', "got ${var.v}")}\n}`;
    const { errors } = await new World().plan(files, { vars: { v: "hush" } });
    expect(errors).toEqual([expect.not.stringContaining("hush")]);
  });
});
