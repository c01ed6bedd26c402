import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { Folder } from "../support/cli.js";
import { assert, block, run, suite } from "./support.js";

const verdicts = ({ stdout }) =>
  stdout.split("\n").filter((line) => /^ {2}run |\.\.\. (pass|fail)$|passed,/.test(line));
const events = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

const MIXED = {
  "main.tf": 'variable "prefix" {}\nresource "random_pet" "a" { prefix = var.prefix }',
  "tests/setup/main.tf": 'resource "null_resource" "a" {}\noutput "prefix" { value = "made" }',
  "tests/a.tftest.hcl": [
    block('mock_provider "random"', 'mock_resource "random_pet" { defaults = { id = "mock" } }'),
    run("setup", 'module { source = "./tests/setup" }'),
    run("right", "variables { prefix = run.setup.prefix }", assert('random_pet.a.id == "mock"')),
    run(
      "wrong",
      'variables { prefix = "<b>" }',
      assert('random_pet.a.prefix == ""', "Got ${random_pet.a.prefix} & more."),
    ),
    run("unset"),
    run("skipped"),
  ].join(""),
};

test("init installs what the tests need, and both reports agree with Terraform's", async () => {
  const folder = new Folder(MIXED);
  await folder.peerOk("terraform", "init");
  const lock = folder.read(".terraform.lock.hcl");
  const theirs = events(await folder.runPeer("terraform", "test -json"));
  await folder.ok("init");
  expect(folder.read(".terraform.lock.hcl")).toBe(lock);

  const outline = (list) =>
    list
      .filter((event) => event.type.startsWith("test_") && event[event.type].progress !== "running")
      .map((event) => [event["@message"], event["@testfile"], event["@testrun"], { ...event[event.type], elapsed: 0 }])
      // Terraform tears down after the last run that was tried, even if it applied nothing.
      .filter(([message]) => !message.endsWith('"... tearing down'));
  expect(outline(events(await folder.run("test -json")))).toEqual(outline(theirs));

  const result = await folder.run("test -verbose -junit-xml=report.xml");
  expect(result.code).toBe(1);
  expect(verdicts(result)).toEqual(
    theirs.flatMap((event) => {
      const isVerdict = event.type === "test_summary" || event[event.type]?.progress === "complete";
      return isVerdict ? event["@message"].replace(/^ {2}"/, '  run "') : [];
    }),
  );
  expect(result.stdout).toContain('resource "random_pet" "a" {');
  expect(result.stderr).toContain('Got <b> & more.\n\n  random_pet.a.prefix is "<b>"');
  expect(folder.read("report.xml")).toContain(
    'name="tests/a.tftest.hcl" tests="5" skipped="1" failures="1" errors="1"',
  );
  expect(folder.read("report.xml")).toContain('<failure message="Got &#60;b&#62; &#38; more.">');
});

test("validate and providers take in test files", async () => {
  const folder = new Folder({ ...MIXED, "checks/b.tftest.hcl": run("a", "commnad = plan") });
  await folder.ok("init");
  expect((await folder.ok("providers")).stdout).toMatch(/─ test\.tests\.a\n.*─ run\.setup\n.*hashicorp\/null/s);
  expect((await folder.run("validate -test-directory=checks")).stderr).toContain("checks/b.tftest.hcl line 2");
  folder.write({ "tests/setup/more.tf": 'output "x" { value = var.absent }' });
  expect((await folder.run("validate")).stderr).toContain("tests/setup/more.tf line 1");
  await folder.ok("validate -no-tests");
});

test("init downloads a run's module, and those that it calls", async () => {
  const remote = new Folder({
    "main.tf": 'module "inner" { source = "./inner" }\noutput "word" { value = module.inner.word }',
    "inner/main.tf": 'output "word" { value = "far" }',
  });
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: remote.path,
      env: remote.env,
    });
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Start");
  const source = `module { source = "git::${pathToFileURL(remote.path)}" }`;
  const folder = new Folder({ "tests/a.tftest.hcl": run("far", source, assert('output.word == "far"')) });
  expect((await folder.run("test")).stderr).toContain("Module not installed");
  await folder.ok("init");
  const keys = folder.readJson(".terraform/modules/modules.json").Modules.map(({ Key }) => Key);
  expect(keys).toEqual(["", "test.tests.a.far", "test.tests.a.far.inner"]);
  expect((await folder.ok("test")).stdout).toContain("Success! 1 passed");
});

test("a sensitive value is in no report", async () => {
  const main = 'variable "key" { sensitive = true }\nresource "terraform_data" "a" { triggers_replace = var.key }';
  const wrong = assert('var.key == "" && terraform_data.a.triggers_replace == ""', "${var.key}");
  const folder = new Folder(suite(main, run("it", wrong)), { TF_VAR_key: "hunter2" });
  const text = await folder.run("test -verbose -junit-xml=report.xml");
  expect(text.stderr).toContain("var.key is (sensitive value)");
  expect(text.output + folder.read("report.xml") + (await folder.run("test -json")).output).not.toContain("hunter2");
});

const provisioner = (...lines: string[]) => block('provisioner "local-exec"', ...lines);

test("destroy finishes a cleanup that failed", async () => {
  const main = block('resource "terraform_data" "a"', provisioner("when = destroy", 'command = "rm allowed"'));
  const folder = new Folder(suite(main, run("it")));
  const { code, stdout } = await folder.run("test -junit-xml=report.xml");
  expect(code).toBe(1);
  expect(stdout).toMatch(/left these behind:\n {2}- terraform_data\.a with id .*errored_test\.tfstate/s);
  expect(folder.read("report.xml")).toContain('<testcase name="(cleanup)"');
  folder.write({ allowed: "" });
  await folder.ok("destroy -auto-approve -state=errored_test.tfstate");
  expect(folder.has("allowed")).toBe(false);
});

test("an interrupt ends the run and destroys its objects", async () => {
  const main = [
    block('resource "local_file" "a"', 'filename = "made"', 'content = "x"'),
    block(
      'resource "terraform_data" "b"',
      "depends_on = [local_file.a]",
      provisioner('command = "touch waiting; sleep 600"'),
    ),
  ];
  const folder = new Folder(suite(main.join(""), run("it"), run("next")));
  await folder.ok("init");
  const running = folder.start("test");
  await expect.poll(() => folder.has("waiting"), { timeout: 60_000 }).toBe(true);
  running.child.kill("SIGINT");
  const result = await running.result;
  expect(result.code).toBe(1);
  expect(result.stdout).toContain('run "next"... skip');
  expect([folder.has("made"), folder.has("errored_test.tfstate")]).toEqual([false, false]);
});
