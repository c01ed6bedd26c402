// The review page's script. It builds the whole page from the data beside it.
import { isDestructive, type Review } from "../model.js";
import { diffView } from "./diff.js";
import { button, element, formatCount, span } from "./elements.js";
import { Filters } from "./filters.js";
import { EntryList } from "./list.js";
import { orderView } from "./order.js";

const SHORTCUTS = [
  ["/", "search"],
  ["j", "next"],
  ["k", "previous"],
  ["Enter", "open or close"],
  ["Esc", "clear filters"],
];

function header({ title, facts, summary, warnings, entries }: Review): HTMLElement {
  const lost = entries.filter(({ category }) => isDestructive(category)).length;
  const verdict =
    lost === 0
      ? "Nothing will be destroyed"
      : `${formatCount(lost)} ${lost === 1 ? "object" : "objects"} will be destroyed`;
  return element("header", {}, [
    element(
      "p",
      { className: "facts" },
      ["Groundplan", ...facts].map((fact) => span("", fact)),
    ),
    element("h1", {}, [title, " ", span(`verdict ${lost === 0 ? "create" : "destroy"}`, verdict)]),
    element("p", { className: "summary" }, [summary]),
    ...warnings.map((warning) => element("p", { className: "warning update" }, [warning])),
  ]);
}

function changes(review: Review): HTMLElement[] {
  const list = new EntryList(review);
  const status = element("span", { className: "status", role: "status" });
  const clear = button("plain", ["Clear filters"], () => {
    filters.reset();
    filters.search.focus();
  });
  const refresh = (): void => {
    const matching = filters.matching();
    list.show(matching);
    status.textContent = `${formatCount(matching.length)} of ${formatCount(review.entries.length)}`;
    clear.hidden = !filters.isActive;
  };
  const filters = new Filters(review.entries, refresh);
  const expand = button("", ["Expand all"], () => {
    const expanding = expand.textContent === "Expand all";
    expand.textContent = expanding ? "Collapse all" : "Expand all";
    list.expand(expanding);
  });
  const pick = (entries: readonly number[]): void => {
    filters.reset(entries);
    list.step(1);
  };
  listenForShortcuts(filters, list);
  refresh();
  const toolbar = element("div", { className: "toolbar" }, [filters.search, ...filters.selects, status, clear, expand]);
  const order = review.stages.length > 0 ? [orderView(review, pick)] : [];
  return [filters.tiles, ...order, element("section", { ariaLabel: "Changes" }, [toolbar, list.view])];
}

function listenForShortcuts(filters: Filters, list: EntryList): void {
  const actions = new Map([
    ["/", () => filters.search.focus()],
    ["j", () => list.step(1)],
    ["k", () => list.step(-1)],
    ["Escape", () => filters.isActive && filters.reset()],
  ]);
  document.addEventListener("keydown", (event) => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    const isTyping = target === filters.search || target instanceof HTMLSelectElement;
    const action = actions.get(
      target === filters.search && key === "ArrowDown" ? "j" : isTyping && key !== "Escape" ? "" : key,
    );
    if (!action || ctrlKey || metaKey || altKey) return;
    event.preventDefault();
    action();
  });
}

function footer(): HTMLElement {
  return element(
    "footer",
    {},
    SHORTCUTS.map(([key, meaning]) => element("span", {}, [element("kbd", {}, [key]), ` ${meaning}`])),
  );
}

const review: Review = JSON.parse(document.getElementById("review")?.textContent ?? "");
const hasEntries = review.entries.length > 0;
const sections = review.sections.map(({ title, lines }) =>
  element("section", { className: "extra" }, [element("h2", {}, [title]), diffView(lines)]),
);
document.body.replaceChildren(
  header(review),
  element("main", {}, [...(hasEntries ? changes(review) : []), ...sections]),
  hasEntries ? footer() : "",
);
