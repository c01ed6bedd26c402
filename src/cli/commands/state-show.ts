import { parseInstanceAddress } from "../../config/parse-address.js";
import { renderObject } from "../../report/state.js";
import { objectKey } from "../../state/model.js";
import { findObject } from "../../state/operations.js";
import { defineCommand } from "../command.js";
import { SENSITIVE_FLAGS, STATE_READ_FLAGS, VARIABLE_FLAGS } from "../shared-flags.js";
import { stateOnly } from "../state-options.js";

export const command = defineCommand({
  operands: "ADDRESS",
  description:
    'Shows the stored attributes of one instance, with the sensitive ones hidden. For scripts, use "show -json".',
  flags: { ...SENSITIVE_FLAGS, ...STATE_READ_FLAGS, ...VARIABLE_FLAGS },
  async run({ flags, operands: [text = ""], view, openProject }) {
    const address = parseInstanceAddress(text);
    const project = await openProject({ backend: stateOnly(flags).backend });
    const state = await project.state.read();
    const object = findObject(state, address);
    const schemas = await project.schemasFor({ state: { ...state, objects: new Map([[objectKey(object), object]]) } });
    view.print(renderObject(object, { schemas, style: view.style }));
    return 0;
  },
});
