import { expect, test } from "vitest";
import { World } from "./world.js";

const OLD = `
variable "old" {
  default    = 1
  deprecated = "Use new."
}
output "old" {
  value      = 1
  deprecated = "Read new."
}`;
const call = (source, ...lines) => `module "m" {\nsource = "./${source}"\n${lines.join("\n")}\n}\n`;
const USE = `${call("old", "old = 2")}locals { a = module.m.old }`;

async function warnings(root: string, options = {}) {
  const files = { "main.tf": root, "old/main.tf": OLD, "user/main.tf": USE, "user/old/main.tf": OLD };
  const result = await new World().plan(files, options);
  expect(result.errors).toEqual([]);
  return result.warnings.map((text) => text.match(/(Use|Read) new/)?.[0]).sort();
}

test.each([
  ["a variable that is set and an output that is read", USE, ["Read new", "Use new"]],
  ["an output of every instance", `${call("old", "count = 1")}locals { a = module.m[*].old }`, ["Read new"]],
  ["an output after a computed key", `${call("old", "count = 1")}locals { a = module.m[1 - 1].old }`, ["Read new"]],
  ["neither, when unused", call("old"), []],
  ["once for all instances", call("old", "count = 3", "old = count.index"), ["Use new"]],
  ["not a null that is passed on", `variable "v" { default = null }\n${call("old", "old = var.v")}`, []],
  ["uses inside a module", call("user"), ["Read new", "Use new"]],
  ["not those that the caller ignores", call("user", "ignore_nested_deprecations = true"), []],
  ["the caller's own use all the same", call("old", "old = 2", "ignore_nested_deprecations = true"), ["Use new"]],
])("warns of %s", async (_name, root, expected) => {
  expect(await warnings(root)).toEqual(expected);
});

test("a root variable is warned of only when it is given", async () => {
  expect(await warnings(OLD)).toEqual([]);
  expect(await warnings(OLD, { vars: { old: 2 } })).toEqual(["Use new"]);
});
