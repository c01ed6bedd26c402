import { renderGraph } from "../../report/graph.js";
import { defineCommand } from "../command.js";
import { choice, single, toggle } from "../flags.js";
import { VARIABLE_FLAGS } from "../shared-flags.js";

export const command = defineCommand({
  description:
    "Prints the resources, and an arrow from each to those that it depends on, in Graphviz's DOT language. To draw " +
    "it:\n\n    groundplan graph | dot -Tsvg > graph.svg",
  flags: {
    plan: single("FILE", "Draw the configuration inside this saved plan."),
    type: choice(["plan", "plan-refresh-only", "plan-destroy", "apply"], undefined),
    "module-depth": single("N", undefined),
    "draw-cycles": toggle(undefined),
    ...VARIABLE_FLAGS,
  },
  async run({ flags, view, openProject }) {
    const project = await openProject();
    const planned = flags.plan === undefined ? undefined : await project.loadPlan(flags.plan);
    view.print(renderGraph(await project.graph(planned)));
    return 0;
  },
});
