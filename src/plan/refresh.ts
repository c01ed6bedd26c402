import type { InstanceAddress } from "../config/addresses.js";
import { announce, labelOf } from "../evaluate/activity.js";
import { toStored } from "../evaluate/objects.js";
import { abandon } from "../evaluate/problems.js";
import type { BoundType } from "../evaluate/resource-instance.js";
import type { Runtime } from "../evaluate/runtime.js";
import type { RemoteObject } from "../lifecycle/model.js";
import { refreshObject } from "../lifecycle/read.js";
import { moveObject, upgradeObject } from "../lifecycle/upgrade.js";
import type { ProviderDeferral, Reply } from "../providers/provider.js";
import { markSensitiveAttributes } from "../providers/schema-values.js";
import { objectKey, type StoredObject } from "../state/model.js";
import { identical } from "../values/equality.js";
import { markPaths } from "../values/marks.js";
import { nullValue, SENSITIVE, type Value } from "../values/value.js";
import type { Draft } from "./draft.js";

/** A stored object with the means to ask its provider about it. */
export interface Subject {
  readonly stored: StoredObject;
  readonly type: BoundType;
  /** Keeps a reply's warnings and throws its errors. */
  accept<R extends Reply>(reply: R): R;
}

export interface Refreshed {
  /** With its sensitivity marks. Null if it is gone. */
  readonly object: RemoteObject | null;
  readonly deferred?: ProviderDeferral | undefined;
}

export interface RefreshContext {
  readonly draft: Draft;
  readonly runtime: Runtime;
  /** False for `-refresh=false`: the object is then only upgraded. */
  readonly refresh: boolean;
}

/** Upgrades and reads an object, and puts the result and any drift in the draft. */
export async function refreshStored({ draft, runtime, refresh }: RefreshContext, subject: Subject): Promise<Refreshed> {
  const { stored, type } = subject;
  const key = objectKey(stored);
  const previousAddress = draft.origins.get(key);
  const before = marked(subject, await upgraded(subject, previousAddress));

  let after: RemoteObject | null = before;
  let deferred: ProviderDeferral | undefined;
  if (refresh) {
    const finished = announce(runtime, "refresh", stored, labelOf(before.value));
    const reply = await refreshObject(type, before);
    after = reply.object && marked(subject, reply.object);
    finished(reply, after?.value);
    deferred = subject.accept(reply).deferred;
  }

  const action = !after ? "delete" : identical(before.value, after.value) ? "no-op" : "update";
  if (!stored.deposed && (action !== "no-op" || previousAddress)) {
    const values = { before: before.value, after: after?.value ?? nullValue(type.schema.block.type) };
    draft.drift.push({ address: stored.address, previousAddress, provider: type.providerAddress, action, ...values });
  }
  if (after) draft.prior.set(key, toStored(after, type.schema, { ...stored, provider: type.providerAddress }));
  else draft.prior.delete(key);
  return { object: after, deferred };
}

async function upgraded({ stored, type, accept }: Subject, origin: InstanceAddress | undefined): Promise<RemoteObject> {
  const converted = origin && origin.type !== stored.address.type;
  const reply = converted
    ? await moveObject(type, { provider: stored.provider.source, type: origin.type }, stored)
    : await upgradeObject(type, stored);
  return accept(reply).object ?? abandon();
}

function marked({ stored, type }: Subject, object: RemoteObject): RemoteObject {
  const value: Value = markSensitiveAttributes(
    markPaths(object.value, stored.sensitivePaths, SENSITIVE),
    type.schema.block,
  );
  return { ...object, value };
}
