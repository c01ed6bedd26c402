import { CATEGORIES, type Category, type Entry } from "../model.js";
import { button, element, formatCount, span } from "./elements.js";
import { LABELS } from "./entry.js";

const ALWAYS_COUNTED: readonly Category[] = ["destroy", "replace", "update", "create"];

/** The controls that choose among entries. */
export class Filters {
  /** The count of each category, which is also the switch for it. */
  readonly tiles: HTMLElement;
  readonly search = element("input", {
    type: "search",
    placeholder: "Search addresses and values",
    ariaLabel: "Search",
  });
  readonly selects: readonly HTMLSelectElement[];
  readonly #entries: readonly Entry[];
  readonly #changed: () => void;
  readonly #categories = new Set<Category>();
  #picked: ReadonlySet<number> | undefined;
  #texts: readonly string[] | undefined;

  constructor(entries: readonly Entry[], changed: () => void) {
    this.#entries = entries;
    this.#changed = changed;
    const counted = CATEGORIES.flatMap((category) => this.#tile(category) ?? []);
    this.tiles = element("div", { className: "tiles", role: "group", ariaLabel: "Filter by action" }, counted);
    this.selects = [
      this.#select("Module", entries.map(moduleOf)),
      this.#select(
        "Type",
        entries.map(({ type }) => type),
      ),
    ];
    this.search.oninput = changed;
  }

  get isActive(): boolean {
    return Boolean(this.#picked || this.#categories.size || [this.search, ...this.selects].some(({ value }) => value));
  }

  matching(): number[] {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const [module, type] = this.selects.map(({ value }) => value);
    if (words.length > 0) this.#texts ??= this.#entries.map(searchedText);
    const passes = (entry: Entry, index: number): boolean =>
      (this.#picked?.has(index) ?? true) &&
      (this.#categories.size === 0 || this.#categories.has(entry.category)) &&
      (!module || module === moduleOf(entry)) &&
      (!type || type === entry.type) &&
      words.every((word) => this.#texts?.[index]?.includes(word));
    return this.#entries.flatMap((entry, index) => (passes(entry, index) ? index : []));
  }

  /** Drops every filter, and then keeps only the given entries if there are any. */
  reset(picked?: readonly number[]): void {
    this.#picked = picked && new Set(picked);
    this.#categories.clear();
    for (const tile of this.tiles.children) tile.ariaPressed = "false";
    for (const control of [this.search, ...this.selects]) control.value = "";
    this.#changed();
  }

  #tile(category: Category): HTMLElement | undefined {
    const count = this.#entries.filter((entry) => entry.category === category).length;
    if (count === 0 && !ALWAYS_COUNTED.includes(category)) return undefined;
    const tile = button(
      `tile ${category}`,
      [span("count", formatCount(count)), " ", span("label", LABELS[category])],
      () => {
        if (!this.#categories.delete(category)) this.#categories.add(category);
        tile.ariaPressed = String(this.#categories.has(category));
        this.#changed();
      },
    );
    return Object.assign(tile, { ariaPressed: "false", disabled: count === 0 });
  }

  #select(noun: string, values: readonly string[]): HTMLSelectElement {
    const options = [...new Set(values)].sort().map((value) => new Option(value));
    const all = new Option(`All ${noun.toLowerCase()}s`, "");
    return element("select", { ariaLabel: noun, onchange: this.#changed, hidden: options.length < 2 }, [
      all,
      ...options,
    ]);
  }
}

function moduleOf({ module }: Entry): string {
  return module || "(root module)";
}

function searchedText({ address, notes, diff, fullDiff = diff }: Entry): string {
  return [address, ...notes, ...fullDiff.map(([, text]) => text)].join("\n").toLowerCase();
}
