// A Pulumi program that uses a Terraform provider. Run it with "up" or "destroy".
import { LocalWorkspace } from "@pulumi/pulumi/automation/index.js";
import { Password, Pet } from "./random.js";

async function program() {
  const server = new Pet("server", { prefix: "web", length: 2 });
  // A new server gets a new password.
  const password = new Password("admin", { length: 24, keepers: { server: server.id } });
  return { server: server.id, password: password.result };
}

const command = process.argv[2];
if (command !== "up" && command !== "destroy") {
  console.error('Say "up" or "destroy".');
  process.exit(1);
}
const stack = await LocalWorkspace.createOrSelectStack({ projectName: "example", stackName: "dev", program });
await stack[command]({ onOutput: (text) => process.stdout.write(text) });
