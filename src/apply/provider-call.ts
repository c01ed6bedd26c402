import { announce, labelOf } from "../evaluate/activity.js";
import { abandon } from "../evaluate/problems.js";
import type { BoundType } from "../evaluate/resource-instance.js";
import { type ApplyInput, type ApplyResult, applyObject } from "../lifecycle/apply.js";
import type { Operation, StateEdit } from "../state/model.js";
import type { Value } from "../values/value.js";
import type { ApplyContext } from "./context.js";

export interface Outcome {
  readonly edits: readonly StateEdit[];
  /** The resulting object with its marks, if there is one. */
  readonly value?: Value | undefined;
}

/** Reports a change as under way for as long as `work` runs, which includes its provisioners. */
export async function reportChange<T extends Value | undefined>(
  { evaluator: { runtime } }: ApplyContext,
  operation: Operation,
  prior: Value | undefined,
  work: () => Promise<T>,
): Promise<T> {
  if (runtime.signal.aborted) abandon();
  const finished = announce(runtime, operation.action, operation, labelOf(prior));
  try {
    const value = await work();
    finished({ diagnostics: [] }, value);
    return value;
  } catch (thrown) {
    finished("failed");
    throw thrown;
  }
}

/** Makes one change through a provider. What it returns is recorded before anything else is done with it. */
export async function changeObject(
  { recorder, evaluator }: ApplyContext,
  operation: Operation,
  { type, ...input }: ApplyInput & { readonly type: BoundType },
  outcomeOf: (result: ApplyResult) => Outcome,
): Promise<ApplyResult & Outcome> {
  // Once it is asked to stop, a provider may fail a new call half-way.
  if (evaluator.runtime.signal.aborted) abandon();
  // Written first: after a crash mid-call, this entry is the only evidence that the object may exist.
  await recorder.begin(operation);
  const result = await applyObject(type, input);
  const outcome = outcomeOf(result);
  if (!result.outcomeUnknown) await recorder.finish(operation, outcome.edits);
  return { ...result, ...outcome };
}
