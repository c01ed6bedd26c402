// Details in which the result must be what Terraform and OpenTofu give.
import { expect, test } from "vitest";
import { CREATE_FIRST, thing, World } from "./world.js";

const output = (name, value) => `output "${name}" { value = ${value} }\n`;
const WITH_OUTPUTS =
  thing("a", "count = 2") + thing("b") + output("a", "cloud_thing.a[0].id") + output("b", "cloud_thing.b.id");

test.each([
  ["cloud_thing.a[1]", { a: "a-1", b: "b-1" }],
  ["cloud_thing.a", { b: "b-1" }],
])("excluding %s updates only the outputs that come from what is left", async (excluded, outputs) => {
  expect((await World.with(WITH_OUTPUTS + output("constant", 1), { excludes: [excluded] })).outputs).toEqual(outputs);
});

test("only a whole destroy removes outputs", async () => {
  const world = await World.with(WITH_OUTPUTS);
  await world.destroy({ targets: ["cloud_thing.a[1]", "cloud_thing.b"] });
  expect(Object.keys(world.outputs)).toEqual(["a", "b"]);
  await world.destroy();
  expect(world.outputs).toEqual({});
});

test("a destroy gives no reason for deleting what has no block", async () => {
  const { plan } = await (await World.with(thing("a"))).plan("", { mode: "destroy" });
  expect(plan.changes.map(({ action, reason }) => [action, reason])).toEqual([["delete", undefined]]);
});

test("a write-only argument stores its sensitivity, but not its value", async () => {
  const world = await World.with(thing("a", 'token = sensitive("hush")'));
  const { token, sensitivePaths } = world.object("cloud_thing.a");
  expect([token, sensitivePaths.map(([step]) => step.name)]).toEqual([null, ["secret", "token"]]);
  expect((await world.plan()).actions).toEqual({});
});

test("a destroy-time provisioner does not run once the object has a successor", async () => {
  const world = await World.with(
    thing("a", CREATE_FIRST, 'provisioner "local-exec" {\nwhen = destroy\ncommand = "exit 1"\n}'),
  );
  expect(await world.converge(world.files, { replace: ["cloud_thing.a"] })).toEqual(["create a-2", "delete a-1"]);
  expect((await world.apply(world.files, { mode: "destroy" })).errors).toHaveLength(1);
});

const REQUIRED = 'terraform {\nrequired_providers {\ncloud = { source = "hashicorp/cloud" }\n}\n}\n';
const aliased = (...lines) => `${REQUIRED}provider "cloud" {\nalias = "east"\n${lines.join("\n")}\n}\n`;

test.each([
  ["provider::cloud::shout", []],
  ["provider::cloud::east::shout", ["east"]],
])("%s configures %j", async (name, regions) => {
  const world = new World();
  const { plan } = await world.plan(
    `${aliased("region = local.r")}locals { r = "east" }\n${output("o", `${name}("a")`)}`,
  );
  expect([plan.outputs[0].after.value, world.cloud.regionsConfigured]).toEqual(["A", regions]);
});

test("a template can call a provider's function", async () => {
  const files = `${REQUIRED}locals { t = "$\${provider::cloud::shout(a)}!" }\n${output("o", 'templatestring(local.t, { a = "hi" })')}`;
  expect((await World.with(files)).outputs).toEqual({ o: "HI!" });
});

test.each([
  ["an undeclared alias", REQUIRED, "cloud"],
  ["an alias with for_each", aliased('for_each = toset(["a"])'), "for_each"],
])("a function of %s is refused", async (_name, files, message) => {
  const { errors } = await new World().plan(files + output("o", 'provider::cloud::east::shout("a")'));
  expect(errors).toEqual([expect.stringContaining(message)]);
});
