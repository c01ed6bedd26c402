import type { Category, Entry, Review } from "../model.js";
import { causesView } from "./causes.js";
import { diffView } from "./diff.js";
import { element, span } from "./elements.js";

export const LABELS: Readonly<Record<Category, string>> = {
  destroy: "Destroy",
  replace: "Replace",
  forget: "Forget",
  update: "Update",
  create: "Create",
  read: "Read",
  adopt: "Move or import",
};

/** Its body is built when it is first opened. */
export function entryView(review: Review, entry: Entry, index: number): HTMLDetailsElement {
  const { address, category, notes } = entry;
  const summary = element("summary", {}, [
    span(`badge ${category}`, LABELS[category]),
    element("code", { className: "address" }, [address]),
    span("note", notes[0] ?? gistOf(review, entry, index)),
  ]);
  const view = element("details", { className: "entry" }, [summary]);
  view.addEventListener("toggle", () => view.append(bodyOf(review, entry, index)), { once: true });
  return view;
}

/** The first of the attributes behind a change. */
function gistOf({ explanation: { roots, causes } }: Review, { address, category }: Entry, index: number): string {
  const direct = causes[roots[index] ?? -1]?.because.flatMap((each) => causes[each] ?? []) ?? [];
  const [first] = direct;
  if (!first?.subject.startsWith(address) || category === "create") return "";
  const rest = direct.length > 1 ? `, and ${direct.length - 1} more` : "";
  return `${first.subject.slice(address.length + 1)} ${first.summary}${rest}`;
}

function bodyOf({ explanation }: Review, { notes, diff, fullDiff }: Entry, index: number): HTMLElement {
  let shown = diffView(diff);
  const unchanged = element("input", { type: "checkbox" });
  unchanged.onchange = (): void => {
    const next = diffView(unchanged.checked && fullDiff ? fullDiff : diff);
    shown.replaceWith(next);
    shown = next;
  };
  return element("div", { className: "body" }, [
    ...notes.slice(1).map((note) => element("p", { className: "note" }, [note])),
    causesView(explanation, explanation.roots[index] ?? -1),
    shown,
    fullDiff && element("label", {}, [unchanged, "Show unchanged attributes"]),
  ]);
}
