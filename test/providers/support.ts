import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { applyObject } from "../../src/lifecycle/apply.js";
import type { RemoteObject, ResourceType } from "../../src/lifecycle/model.js";
import { planObject } from "../../src/lifecycle/plan.js";
import { type PoolOptions, ProviderPool } from "../../src/providers/pool.js";
import { type BlockSchema, nestedIn } from "../../src/providers/schema.js";
import { emptyObject, mapAttributes } from "../../src/providers/schema-values.js";
import { encodeJson } from "../../src/values/json.js";
import { fromFloat } from "../../src/values/number.js";
import { setValue } from "../../src/values/set.js";
import { DYNAMIC, type Type } from "../../src/values/type.js";
import * as v from "../../src/values/value.js";
import { providerExecutable, safeEnvironment } from "../support/tools.js";

/** Stands for an unknown value in plain data. */
export const UNKNOWN = "(unknown)";

function typed(type: Type, data: unknown, object?: (data: object) => v.Value): v.Value {
  if (data === UNKNOWN) return v.unknownValue(type);
  if (data === null) return v.nullValue(type);
  if (typeof data === "string") return v.stringValue(data);
  if (typeof data === "number") return v.numberValue(fromFloat(data));
  if (typeof data === "boolean") return v.boolValue(data);
  const element = "element" in type ? type.element : DYNAMIC;
  if (Array.isArray(data)) {
    const items = data.map((item) => typed(element, item, object));
    if (type.kind === "dynamic") return v.tupleValue(items);
    return type.kind === "set" ? setValue(element, items) : v.listValue(element, items);
  }
  if (object && type.kind === "object") return object(data as object);
  const entries = Object.entries(data as object).map(([key, item]) => [key, typed(element, item, object)] as const);
  return type.kind === "map" ? v.mapValue(element, entries) : v.objectValue(entries);
}

/** An object of a schema from plain data. What is left out is null or empty. */
export function objectFor(block: BlockSchema, data: object = {}): v.Value {
  const given = new Map(Object.entries(data));
  return mapAttributes(emptyObject(block), (empty, name) => {
    const nested = nestedIn(block, name);
    if (!given.has(name)) return empty;
    return typed(empty.type, given.get(name), nested && ((inner) => objectFor(nested.block, inner)));
  });
}

/** Plain data, with null attributes left out. */
export function plain(value: v.Value | undefined): unknown {
  if (!value || value.kind === "null") return null;
  if (value.kind === "unknown") return UNKNOWN;
  if (v.isSequence(value)) return value.items.map(plain);
  if (!v.isMapping(value)) return value.value;
  const entries = [...value.entries].filter(([, entry]) => entry.kind !== "null");
  return Object.fromEntries(entries.map(([key, entry]) => [key, plain(entry)]));
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "providers é "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** By default it runs the real provider that a source's last part names. */
export function openPool(options: Partial<PoolOptions> = {}): ProviderPool {
  const pool = new ProviderPool({
    locate: (source) => ({
      kind: "executable",
      path: providerExecutable(source.replace(/.*\//, "")),
      checksum: source,
    }),
    environment: safeEnvironment(),
    directory: temporaryFolder(),
    ...options,
  });
  onTestFinished(() => pool.close());
  return pool;
}

export async function typeFrom(
  pool: ProviderPool,
  source: string,
  name: string,
  { mode = "managed", settings = {} }: { mode?: "managed" | "data" | "ephemeral"; settings?: object } = {},
): Promise<ResourceType> {
  const all = await pool.schema(source);
  const { provider, diagnostics } = await pool.configured(source, objectFor(all.config, settings));
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  const schema = all[mode].get(name);
  if (!schema) throw new Error(`${source} has no ${name}`);
  return { provider, name, schema };
}

export function plan(type: ResourceType, prior: RemoteObject | null, config: object) {
  return planObject(type, { prior, config: objectFor(type.schema.block, config), ignore: [], replace: false });
}

/** Plans and applies a change. */
export async function attempt(type: ResourceType, prior: RemoteObject | null, config: object) {
  const { change, diagnostics } = await plan(type, prior, config);
  if (!change) throw new Error(JSON.stringify(diagnostics));
  return applyObject(type, { prior, ...change });
}

export async function converge(type: ResourceType, prior: RemoteObject | null, config: object): Promise<RemoteObject> {
  const { object, diagnostics } = await attempt(type, prior, config);
  expect(diagnostics).toEqual([]);
  if (!object) throw new Error("no object");
  return object;
}

export function stored({ schema }: ResourceType, object: RemoteObject) {
  const identity = schema.identity && object.identity;
  return {
    schemaVersion: schema.version,
    attributes: encodeJson(object.value, schema.block.type),
    private: object.private,
    identity: identity && { version: schema.identity?.version ?? 0, json: encodeJson(identity, identity.type) },
  };
}
