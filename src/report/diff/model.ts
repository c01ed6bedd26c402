export type DiffAction = "no-op" | "create" | "update" | "delete";

/** How one value changes. It holds nothing sensitive, so any printer may show all of it. */
export type Diff = {
  readonly action: DiffAction;
  readonly forcesReplacement?: boolean | undefined;
} & (
  | { readonly kind: "literal"; readonly text: string }
  | { readonly kind: "sensitive"; readonly marking?: "gained" | "lost" | undefined; readonly sameValue: boolean }
  /** One value gives way to another that it cannot be compared with part by part. */
  | { readonly kind: "swap"; readonly before: Diff; readonly after: Diff }
  | { readonly kind: "lines"; readonly lines: readonly LineDiff[] }
  /** A string that holds JSON. */
  | { readonly kind: "json"; readonly content: Diff }
  | { readonly kind: "list" | "set"; readonly items: readonly Diff[] }
  | { readonly kind: "map" | "object"; readonly members: readonly Member[] }
  | { readonly kind: "block"; readonly members: readonly Member[]; readonly blocks: readonly NestedBlock[] }
);

export interface LineDiff {
  readonly action: DiffAction;
  readonly text: string;
}

export interface Member {
  readonly name: string;
  readonly diff: Diff;
}

export interface NestedBlock extends Member {
  readonly label?: string | undefined;
}

/** The action on a value, given which sides it exists on and whether anything in it differs. */
export function actionFor(before: unknown, after: unknown, differs: boolean): DiffAction {
  if (before === undefined) return after === undefined ? "no-op" : "create";
  if (after === undefined) return "delete";
  return differs ? "update" : "no-op";
}

export function isChanged(diff: Pick<Diff, "action">): boolean {
  return diff.action !== "no-op";
}
