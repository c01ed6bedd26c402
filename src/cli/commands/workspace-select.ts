import { defineCommand } from "../command.js";
import { toggle } from "../flags.js";
import { VARIABLE_FLAGS } from "../shared-flags.js";

export const command = defineCommand({
  operands: "NAME",
  description: "Selects the workspace that later commands in this folder use.",
  narrates: true,
  flags: { "or-create": toggle("Create the workspace if it does not exist."), ...VARIABLE_FLAGS },
  async run({ flags, operands: [name = ""], view, openProject }) {
    const { workspaces } = await openProject({ providers: {} });
    const isNew = flags["or-create"] && !(await workspaces.list()).includes(name);
    await (isNew ? workspaces.create(name) : workspaces.select(name));
    view.line(isNew ? `Created and switched to workspace "${name}"!` : `Switched to workspace "${name}".`, "green");
    return 0;
  },
});
