import type { Problems } from "../../evaluate/problems.js";
import type { Runtime } from "../../evaluate/runtime.js";
import { validateConfiguration, validateProviderBlock } from "../../plan/validate.js";
import { EPHEMERAL, SENSITIVE, unknownValue, type Value, withMarks } from "../../values/value.js";
import type { LinkedStack } from "../config/link.js";
import { modulesIn, type StackBlock } from "../config/model.js";
import type { CallInstance } from "../evaluate/call-instance.js";
import { removalsOf } from "../evaluate/claims.js";
import { passedConfigs } from "../evaluate/provider-instances.js";
import { together } from "../evaluate/traced.js";
import { type Phase, Walk } from "../evaluate/walk.js";

/** Checks the stack's own blocks with every variable, output and key unknown, so that what passes holds for any. */
export async function validateBlocks(stack: LinkedStack, runtime: Runtime, problems: Problems): Promise<void> {
  const variables = Array.from(
    stack.root.variables,
    ([name, { constraint, sensitive, ephemeral }]): [string, Value] => [
      name,
      withMarks(unknownValue(constraint.type), (sensitive ? SENSITIVE : 0) | (ephemeral ? EPHEMERAL : 0)),
    ],
  );
  const phase: Phase = {
    async outputsOf(component) {
      // Its outputs are unknown either way, so what uses them can be checked even if it has a fault.
      await problems.attempt(() => together([component.variables(), passedConfigs(component, true)]));
      return undefined;
    },
    hidesKeys: (_group, block) => block.forEach !== undefined,
    withoutKeys: () => [undefined],
    async checkProvider({ name, block, config }) {
      const provider = await runtime.providers.unconfigured(block.source);
      problems.add(await validateProviderBlock(provider, config, name, { body: block.config, range: block.range }));
    },
  };
  const { root } = new Walk({ stack, runtime, problems, stage: "validate", variables: new Map(variables) }, phase);
  await problems.attempt(() => root.whole());
  await problems.attempt(async () => {
    const checks = (await removalsOf(root)).map(({ call }) =>
      call.isComponent() ? passedConfigs(call, true) : (call as CallInstance<StackBlock>).inner().whole(),
    );
    await together(checks);
  });
}

export async function validateModules({ root }: LinkedStack, runtime: Runtime, problems: Problems): Promise<void> {
  const asComponent = { ...runtime, providerConfigs: new Map() };
  for (const found of await Promise.all(modulesIn(root).map((tree) => validateConfiguration(tree, asComponent))))
    problems.add(found);
}
