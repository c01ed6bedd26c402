import { defineCommand } from "../command.js";
import { VARIABLE_FLAGS } from "../shared-flags.js";

export const command = defineCommand({
  description: "Lists the backend's workspaces, with a star before the selected one.",
  flags: VARIABLE_FLAGS,
  async run({ view, openProject }) {
    const { workspaces } = await openProject({ providers: {} });
    const current = await workspaces.current();
    for (const name of await workspaces.list()) view.line(`${name === current ? "*" : " "} ${name}`);
    view.line("");
    return 0;
  },
});
