import { describe, expect, test } from "vitest";
import { BIN, Folder } from "../support/cli.js";

const CTRL_C = "\x03";

const FILES = {
  "main.tf": `
    variable "key" { sensitive = true }
    resource "terraform_data" "quick" { input = var.key }
    resource "terraform_data" "slow" {
      provisioner "local-exec" { command = "while [ -e main.tf ]; do sleep 0.1; done" }
    }`,
};

/** `script` gives the command a real pseudo-terminal, and passes on what is written to it as keys. */
function inTerminal(folder: Folder, args: string) {
  const env = { TERM: "xterm", NODE: process.execPath, BIN, NO_COLOR: "1" };
  return folder.spawn("script", ["-qec", `stty cols 70 rows 20; exec "$NODE" "$BIN" ${args}`, "/dev/null"], { env });
}

describe.runIf(process.platform === "linux")("on a terminal", () => {
  test("a secret is typed unseen, progress is live, and Ctrl-C stops it", async () => {
    const folder = new Folder(FILES);
    const { child, printed, result } = inTerminal(folder, "apply -auto-approve");
    await printed("Enter a value:");
    child.stdin.write("hunter2\r");
    await printed("1 of 2 done");
    child.stdin.write(CTRL_C);
    const { code, output } = await result;
    expect([code, output.includes("hunter2"), output.includes("Interrupt received")]).toEqual([1, false, true]);
    expect(output).toMatch(/\ds Creating +terraform_data\.slow/);
    expect(folder.read("terraform.tfstate")).toContain("hunter2");
  });

  test("Ctrl-C at a hidden prompt asks nothing more", async () => {
    const folder = new Folder({ "main.tf": 'variable "a" { sensitive = true }\nvariable "b" {}' });
    const { child, printed, result } = inTerminal(folder, "plan");
    await printed("Enter a value:");
    child.stdin.write(CTRL_C);
    const { code, output } = await result;
    expect([code, output.match(/Enter a value/g).length]).toEqual([1, 1]);
  });
});
