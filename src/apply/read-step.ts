import { diagnosticsOf } from "../diagnostics/diagnostic.js";
import { readDataSource } from "../evaluate/data-read.js";
import { plainBookkeeping, toStored } from "../evaluate/objects.js";
import { abandon, asWarnings } from "../evaluate/problems.js";
import type { ResourceInstance } from "../evaluate/resource-instance.js";
import { plannedData } from "../lifecycle/read.js";
import type { ResourceChange } from "../plan/model.js";
import { unknownAsNull } from "../values/transform.js";
import type { Value } from "../values/value.js";
import type { ApplyContext } from "./context.js";
import { finalConfig } from "./final-plan.js";

export async function applyRead({ phase, evaluator, recorder }: ApplyContext, change: ResourceChange): Promise<void> {
  const instance = await phase.instance(evaluator, change.address);
  await instance.checkPreconditions();
  const config = await finalConfig(instance);
  const type = await instance.type();
  const value = await readDataSource(instance, type, config).then(
    (reply) => reply.value ?? abandon(),
    (thrown) => tolerateInCheck(instance, config, thrown),
  );
  const object = toStored(
    { value: unknownAsNull(value) },
    type.schema,
    plainBookkeeping(change.address, type.providerAddress),
  );
  await recorder.record([{ kind: "put", object }]);
  phase.results.set(instance.name, value);
  await instance.checkPostconditions(value);
}

/** A check never stops anything: if its own data source fails, its assertions are left undecided. */
function tolerateInCheck(instance: ResourceInstance, config: Value, thrown: unknown): Value {
  const { node, evaluator } = instance.frame;
  if (node.declaration.check === undefined) throw thrown;
  evaluator.problems.add(asWarnings(diagnosticsOf(thrown)));
  return instance.marked(plannedData(node.schema.block, config), config);
}

/** An instance that does not change may still have conditions on others that did. */
export async function applyVerify({ phase, evaluator }: ApplyContext, change: ResourceChange): Promise<void> {
  const instance = await phase.instance(evaluator, change.address);
  await instance.checkPreconditions();
  await instance.checkPostconditions(change.after);
}
