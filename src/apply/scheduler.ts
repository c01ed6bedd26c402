import type { Step } from "../plan/model.js";

export type WorkStep = Exclude<Step, { kind: "barrier" }>;

export interface ScheduleOptions {
  readonly parallelism: number;
  /** Asked before each start. */
  readonly stopped: () => boolean;
}

/**
 * Runs each step once all those before it have succeeded, and gives the indices of those that succeeded.
 * A failure holds back only what waits for it. `run` must not reject.
 */
export function runSteps(
  steps: readonly Step[],
  run: (step: WorkStep) => Promise<boolean>,
  { parallelism, stopped }: ScheduleOptions,
): Promise<ReadonlySet<number>> {
  const tasks = steps.map((step, index) => ({ step, index, waits: step.after.length, followers: [] as number[] }));
  for (const { step, index } of tasks) for (const earlier of step.after) tasks[earlier]?.followers.push(index);
  const ready = tasks.filter(({ waits }) => waits === 0);
  const succeeded = new Set<number>();
  let taken = 0;
  let running = 0;

  function succeed(index: number): void {
    succeeded.add(index);
    for (const follower of tasks[index]?.followers ?? []) {
      const task = tasks[follower];
      if (task && --task.waits === 0) ready.push(task);
    }
  }

  return new Promise((resolve) => {
    function advance(): void {
      for (let task = ready[taken]; task && running < parallelism && !stopped(); task = ready[taken]) {
        const { step, index } = task;
        taken++;
        if (step.kind === "barrier") {
          succeed(index);
          continue;
        }
        running++;
        void run(step).then((ok) => {
          running--;
          if (ok) succeed(index);
          advance();
        });
      }
      if (running === 0) resolve(succeeded);
    }
    advance();
  });
}
