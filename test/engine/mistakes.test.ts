import { expect, test } from "vitest";
import { withReferenceErrors } from "../../src/evaluate/further-mistakes.js";
import { ProviderPool } from "../../src/providers/pool.js";
import { type Files, line, load } from "../config/helpers.js";
import { thing, World } from "./world.js";

async function errorsOfLoading(files: Files) {
  const { tree, diagnostics } = await load(files);
  const locate = () => {
    throw new Error("not installed");
  };
  const providers = new ProviderPool({ directory: ".", environment: {}, locate });
  const errors = (await withReferenceErrors(diagnostics, tree, providers)).map(line);
  await providers.close();
  return errors;
}

const BROKEN = { "a.tf": 'variable "region" {}\nlocals {\nlost = = 1\n}' };

test("bad references are reported along with syntax errors, unless those may have hidden the declaration", async () => {
  expect(await errorsOfLoading({ ...BROKEN, "b.tf": 'output "o" { value = [var.regoin, local.lost] }' })).toEqual([
    expect.stringContaining("Syntax error"),
    expect.stringContaining('Did you mean "region"'),
  ]);
});

test("a provider that is not installed adds nothing to syntax errors", async () => {
  expect(await errorsOfLoading({ ...BROKEN, "b.tf": thing("a") })).toEqual([expect.stringContaining("Syntax error")]);
});

test("a block with a bad reference still has its other mistakes reported", async () => {
  expect((await new World().validate(thing("a", "key = var.nope", "vaule = 1"))).errors).toEqual([
    expect.stringContaining('"nope"'),
    expect.stringContaining('Did you mean "value"'),
  ]);
});

test("a misspelt output of a module gets a suggestion", async () => {
  const files = {
    "main.tf": 'module "m" { source = "./m" }\nlocals { a = module.m.vpcid }',
    "m/main.tf": 'output "vpc_id" { value = 1 }',
  };
  expect((await new World().validate(files)).errors).toEqual([expect.stringContaining('Did you mean "vpc_id"')]);
});

test("replace_triggered_by cannot name an instance that does not exist", async () => {
  const files = thing("a", "count = 1") + thing("b", "lifecycle { replace_triggered_by = [cloud_thing.a[3]] }");
  expect((await new World().plan(files)).errors).toEqual([expect.stringContaining("Invalid index")]);
});

test.each(["[%]", "{ inner = %, again = % }", "true ? null : [%]"])(
  "a chain of locals that nests %s is refused",
  async (form) => {
    const links = Array.from({ length: 2000 }, (_, at) => `l${at + 1} = ${form.replaceAll("%", `local.l${at}`)}\n`);
    const files = `locals {\nl0 = 1\n${links.join("")}}\noutput "o" { value = local.l2000 }`;
    expect((await new World().validate(files)).errors).toEqual([expect.stringContaining("Value nested too deeply")]);
  },
);

test("a module instance that can't be expanded does not hide a mistake in another", async () => {
  const files = {
    "main.tf": 'module "m" {\nsource = "./m"\ncount = 2\nsize = count.index * 2 - 1\n}',
    "m/main.tf": `variable "size" {}\n${thing("a", "count = var.size", 'name = ["only"][var.size]')}`,
  };
  expect((await new World().plan(files)).errors).toEqual([
    expect.stringContaining("Invalid count argument"),
    expect.stringContaining("Invalid index"),
  ]);
});
