// The bundled command, with the built-in provider.
import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";

const MAIN = `variable "generation" { default = "1" }
resource "terraform_data" "network" { triggers_replace = var.generation }
resource "terraform_data" "server" { triggers_replace = terraform_data.network.id }
`;

test("explains a saved plan from its own configuration, and a fresh plan alike", async () => {
  const folder = new Folder({ "main.tf": MAIN });
  await folder.ok("apply -auto-approve");
  const fresh = await folder.ok("why -json -var generation=2 terraform_data.server");
  await folder.ok("plan -var generation=2 -out=saved");
  folder.write({ "main.tf": "" });

  expect((await folder.ok("why -json terraform_data.server saved")).stdout).toBe(fresh.stdout);
  expect(JSON.parse(fresh.stdout).causes.at(-1)).toEqual({
    kind: "variable",
    subject: "var.generation",
    summary: "has a new value",
    certain: true,
    location: { file: "main.tf", line: 1 },
    values: { before: '"1"', after: '"2"' },
    because: [],
  });
  expect((await folder.ok("show saved")).stdout).toContain("first cause: var.generation");
  expect((await folder.ok("show -html saved")).stdout).toMatch(/^<!doctype html>.*<style>:root.*<\/html>\n$/s);
});

test("explains a replacement that prevent_destroy refuses", async () => {
  const folder = new Folder({
    "main.tf": MAIN.replace(/\{ (triggers_replace = \S+id) \}/, "{\n$1\nlifecycle { prevent_destroy = true }\n}"),
  });
  await folder.ok("apply -auto-approve");
  const { code, stdout, stderr } = await folder.run("why -var generation=2 terraform_data.server");
  expect(code).toBe(1);
  expect(stdout).toContain("var.generation has a new value");
  expect(stderr).toContain("prevent_destroy");
});

test.each([
  ["why -var generation=2 a.b saved", "-var can't apply"],
  ["why a[b", "Invalid address"],
  ["show -html", "-html needs a saved plan"],
  ["show -html -show-sensitive saved", "Conflicting options"],
  ["show -html main.tf", "main.tf"],
])("refuses %s", async (args, message) => {
  const { code, stdout, stderr } = await new Folder({ "main.tf": MAIN }).run(args);
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toContain(message);
});
