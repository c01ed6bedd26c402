import { parseTarget } from "../config/parse-address.js";
import type { ResourceChange } from "../plan/model.js";
import { explainChanges, explainTarget } from "../plan/why/explain.js";
import type { Explanation } from "../plan/why/model.js";
import type { ProjectPlan } from "./planning.js";
import { type Run, runtimeOf } from "./run.js";

export function why(run: Run, planned: ProjectPlan, asked: string | readonly ResourceChange[]): Promise<Explanation> {
  const runtime = { ...runtimeOf(run), workspace: planned.origin.workspace };
  if (typeof asked === "string") return explainTarget(planned, parseTarget(asked), runtime);
  return explainChanges(planned, asked, runtime);
}
