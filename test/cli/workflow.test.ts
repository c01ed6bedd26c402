import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";

const FILES = {
  "main.tf": `
    variable "name" { description = "Whom to greet" }
    variable "key" {
      default   = "hunter2"
      sensitive = true
    }
    resource "terraform_data" "a" { input = { name = var.name, key = var.key } }
    output "name" { value = var.name }
    output "key" {
      value     = var.key
      sensitive = true
    }`,
};

const named = () => new Folder(FILES, { TF_VAR_name: "world" });

async function applied() {
  const folder = named();
  await folder.ok("apply -auto-approve");
  return folder;
}

test("a saved plan applies once, with the lines and exit codes that wrappers read", async () => {
  const folder = named();
  const planned = await folder.run("plan -out=saved -detailed-exitcode");
  expect(planned).toMatchObject({ code: 2, stderr: "" });
  expect(planned.stdout).toContain("Plan: 1 to add, 0 to change, 0 to destroy.");
  expect((await folder.ok("show saved")).stdout).toContain("# terraform_data.a will be created");
  expect((await folder.run("apply -destroy saved")).stderr).toContain("A saved plan can't be changed");
  expect((await folder.ok("apply saved")).stdout).toContain(
    "Apply complete! Resources: 1 added, 0 changed, 0 destroyed.",
  );
  expect((await folder.run("apply saved")).stderr).toContain("Saved plan is stale");
  for (const name of ["saved", "terraform.tfstate"]) expect(statSync(join(folder.path, name)).mode & 0o777).toBe(0o600);

  const { stdout } = await folder.ok("plan -detailed-exitcode");
  expect(stdout).toContain("terraform_data.a: Refreshing state... [id=");
  expect(stdout).toContain("No changes. Your infrastructure matches the configuration.");
});

test("a missing variable and approval are asked for in turn, and only yes approves", async () => {
  const folder = new Folder(FILES);
  const declined = await folder.run("apply", { input: "world\ny\n" });
  expect(declined.stdout).toMatch(
    /var\.name\n {2}Whom to greet.*Do you want to perform these actions\?.*Apply cancelled/s,
  );
  expect((await folder.run("apply", { input: "world\n" })).stderr).toContain("Cannot ask for approval");
  expect([declined.code, folder.has("terraform.tfstate")]).toEqual([1, false]);

  expect((await folder.ok("apply", { input: "world\r\nyes\r\n" })).stdout).toContain('name = "world"');
  const destroyed = await folder.ok("destroy -var name=x", { input: "yes" });
  expect(destroyed.stdout).toMatch(
    /Do you really want to destroy all resources\?.*Destroy complete! Resources: 1 destroyed/s,
  );
});

test.each([
  ["plan -input=false", {}],
  ["plan", { TF_INPUT: "0" }],
  ["plan -json", {}],
])("%s with %j asks nothing", async (args, env) => {
  const { code, output } = await new Folder(FILES).run(args, { env, input: "world\n" });
  expect([code, output.includes("No value for required variable")]).toEqual([1, true]);
});

test("apply -json is nothing but events", async () => {
  const folder = named();
  const { stdout, stderr } = await folder.ok("apply -json -auto-approve");
  const types = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).type);
  expect(types.join(" ")).toBe(
    "version planned_change change_summary outputs apply_start apply_complete change_summary outputs",
  );
  expect(stdout + stderr).not.toContain("hunter2");
  expect((await folder.run("apply -json")).code).toBe(1);
});

test("a change's events enclose its provisioners, and a failed one fails it", async () => {
  const hooks = async (args: string, command: string) => {
    folder.write({
      "main.tf": `
        resource "terraform_data" "a" {
          provisioner "local-exec" { command = "true" }
          provisioner "local-exec" {
            when    = destroy
            command = "${command}"
          }
        }`,
    });
    const { stdout } = await folder.run(`${args} -json -auto-approve`);
    return stdout.match(/(apply|provision)_(start|complete|errored)/g).join(" ");
  };
  const folder = new Folder();
  expect(await hooks("apply", "true")).toBe("apply_start provision_start provision_complete apply_complete");
  expect(await hooks("destroy", "false")).toBe("apply_start provision_start provision_errored apply_errored");
});

test("sensitive values are shown only with -show-sensitive", async () => {
  const folder = await applied();
  for (const [command, rest] of [
    ["plan", " -destroy"],
    ["show", ""],
    ["output", ""],
    ["state show", " terraform_data.a"],
  ]) {
    const env = { TF_LOG: "trace" };
    expect((await folder.ok(command + rest, { env })).output, command).not.toContain("hunter2");
    const { stdout } = await folder.ok(`${command} -show-sensitive${rest}`);
    expect([stdout.includes("hunter2"), stdout.includes("sensitive")], command).toEqual([true, false]);
  }
});

test("flags come from TF_CLI_ARGS, and those on the line win", async () => {
  const folder = new Folder(FILES, { TF_CLI_ARGS_plan: "-var 'name=a b'", TF_IN_AUTOMATION: "1" });
  const { stdout } = await folder.ok("plan -out=saved");
  expect(stdout).toContain('+ name = "a b"');
  expect(stdout).not.toContain("groundplan apply");
  expect((await folder.ok("plan -var name=c")).stdout).toContain('+ name = "c"');
});

test("the state commands edit the state and keep backups", async () => {
  const folder = await applied();
  await folder.ok("taint terraform_data.a");
  expect((await folder.ok("plan")).stdout).toContain("-resume=terraform_data.a");
  await folder.ok("untaint terraform_data.a");
  const before = (await folder.ok("state pull")).stdout;
  await folder.ok("state mv -backup=kept terraform_data.a module.m.terraform_data.b");
  expect(folder.read("kept")).toBe(before);
  expect((await folder.ok("state ls")).stdout).toBe("module.m.terraform_data.b\n");
  await folder.ok("state rm module.m");
  expect((await folder.run("state push -", { input: before })).stderr).toContain("It is older");
  await folder.ok("state push -force -", { input: before });
  await folder.ok("plan -detailed-exitcode");
});

test("workspaces keep their states apart", async () => {
  const folder = await applied();
  await folder.ok("workspace new -state=terraform.tfstate blue");
  await folder.ok("apply -auto-approve -var name=blue");
  expect((await folder.ok("workspace list")).stdout).toBe("  default\n* blue\n\n");
  expect((await folder.ok("output -raw name")).stdout).toBe("blue");
  expect((await folder.ok("output -raw name", { env: { TF_WORKSPACE: "default" } })).stdout).toBe("world");
  await folder.ok("workspace select default");
  expect((await folder.run("workspace delete blue")).code).toBe(1);
  expect((await folder.ok("workspace delete -force blue")).stdout).toContain("The workspace was not empty");
});

test("the console reads expressions of several lines, and stops at an error", async () => {
  const input = "upper(\nterraform_data.a.output.name)\nvar.key\nvar.absent\n1\n";
  expect(await (await applied()).run("console", { input })).toMatchObject({
    code: 1,
    stdout: '"WORLD"\n(sensitive value)\n',
  });
});

test("an unattended apply warns only of the checks that fail once it is done", async () => {
  const folder = new Folder({
    "main.tf": `
      resource "terraform_data" "a" {
        provisioner "local-exec" { command = "echo '{\\"version\\": 4, \\"lineage\\": \\"x\\"}' > made.tfstate" }
      }
      check "passes_after" {
        data "terraform_remote_state" "made" {
          backend = "local"
          config  = { path = "made.tfstate" }
        }
        assert {
          condition     = data.terraform_remote_state.made.outputs != null
          error_message = "Not made."
        }
      }
      check "always_fails" {
        assert {
          condition     = terraform_data.a.input != null
          error_message = "No input."
        }
      }`,
  });
  expect((await folder.ok("plan")).stdout.match(/Warning:/g).length).toBeGreaterThan(1);
  for (const _ of ["with changes", "without"]) {
    const { stdout } = await folder.ok("apply -auto-approve");
    expect([stdout.match(/Warning:/g).length, stdout.includes("No input.")]).toEqual([1, true]);
  }
});
