import { unlisted } from "../flags.js";
import { applyInRounds, ROUNDS_FLAGS } from "./stack-rounds.js";
import { stackCommand } from "./stack-shared.js";

export const command = stackCommand({
  description: "Deletes every object of each deployment, taking each component down before those that it depends on.",
  narrates: true,
  flags: unlisted(ROUNDS_FLAGS, ["destroy", "refresh-only", "replace", "resume"]),
  run: (call, stack) => applyInRounds(call, stack, "destroy"),
});
