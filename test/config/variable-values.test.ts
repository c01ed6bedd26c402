import { expect, test } from "vitest";
import { collectVariables, readVariableInputs } from "../../src/config/variable-values.js";
import { encodeJson } from "../../src/values/json.js";
import { filesOf, line, loadValid } from "./helpers.js";

const DECLARATIONS = `
variable "a" {}
variable "list" { type = list(string) }
variable "number" { type = number }`;
const SECRET = 'variable "secret" {\n type = map(string)\n sensitive = true\n}';

async function collect({ files = {}, environment = {}, options = [], declarations = DECLARATIONS }) {
  const { module } = await loadValid(declarations);
  const inputs = await readVariableInputs(filesOf(files), environment, options);
  const { values, diagnostics } = collectVariables(inputs, module.variables);
  const plain = Object.fromEntries(
    [...values].map(([name, { value }]) => [name, JSON.parse(encodeJson(value, value.type))]),
  );
  return { plain, values, diagnostics };
}

const flag = (text) => ({ kind: "var", text });
const named = { kind: "var-file", path: "named.tfvars" };

test.each([
  ["the environment", { environment: { TF_VAR_a: "won", TF_VAR_other: "ignored" } }],
  ["terraform.tfvars", { environment: { TF_VAR_a: "lost" }, files: { "terraform.tfvars": 'a = "won"' } }],
  ["its JSON twin", { files: { "terraform.tfvars.json": '{"a": "won"}', "terraform.tfvars": 'a = "lost"' } }],
  [
    "the last automatic file",
    { files: { "b.auto.tfvars": 'a = "won"', "a.auto.tfvars.json": '{"a": 1}', "terraform.tfvars": "a = 2" } },
  ],
  ["a later -var", { files: { "named.tfvars": 'a = "lost"' }, options: [named, flag("a=won")] }],
  ["a later -var-file", { files: { "named.tfvars": 'a = "won"' }, options: [flag("a=lost"), named] }],
])("%s wins", async (_name, sources) => {
  expect(await collect(sources)).toMatchObject({ plain: { a: "won" }, diagnostics: [] });
});

test("text is literal for primitive and untyped variables, and HCL for others", async () => {
  const { plain } = await collect({ options: ['a=["x=y"]', 'list=["x"]', "number=08"].map(flag) });
  expect(plain).toEqual({ a: '["x=y"]', list: ["x"], number: "08" });
});

test("a JSON string is not a template", async () => {
  expect((await collect({ files: { "terraform.tfvars.json": '{"a": "${x}"}' } })).plain).toEqual({ a: "${x}" });
});

test("a malformed value does no harm once overridden", async () => {
  const { diagnostics } = await collect({ environment: { TF_VAR_list: "[" }, options: [flag("list=[]")] });
  expect(diagnostics).toEqual([]);
});

test.each([
  [{ options: [flag("lst=[]")] }, /^error.*Did you mean "list"/],
  [{ options: [flag("a")] }, /^error.*Invalid -var option/],
  [{ files: { "terraform.tfvars": "\nnumbr = 1" } }, /^warning.*terraform.tfvars line 2.*Did you mean "number"/],
  [{ files: { "terraform.tfvars": "a = var.b" } }, /^error at terraform.tfvars line 1/],
  [{ files: { "terraform.tfvars": 'variable "a" {}' } }, /^error at terraform.tfvars line 1/],
])("reports %j", async (sources, pattern) => {
  expect((await collect(sources)).diagnostics.map(line)).toEqual([expect.stringMatching(pattern)]);
});

test("a missing -var-file is named", async () => {
  await expect(collect({ options: [named] })).rejects.toThrow("Cannot read named.tfvars");
});

test.each([
  { options: [flag("secret={a = hunter2}")] },
  { environment: { TF_VAR_secret: '{a = "hunter2' } },
  { files: { "terraform.tfvars": "secret = hunter2" } },
  { files: { "terraform.tfvars": 'secret = "hunter2' } },
])("an error does not carry a secret's text: %j", async (sources) => {
  const { diagnostics } = await collect({ ...sources, declarations: SECRET });
  expect(diagnostics).not.toEqual([]);
  expect(JSON.stringify(diagnostics)).not.toContain("hunter2");
});
