import {
  formatInstance,
  formatModuleInstance,
  type InstanceAddress,
  type InstanceKey,
  type ModuleInstancePath,
  type Target,
} from "./addresses.js";

export function formatTarget(target: Target): string {
  return target.kind === "module" ? formatModuleInstance(target.module) : formatInstance(target.address);
}

function selects(wanted: InstanceKey, key: InstanceKey): boolean {
  return wanted === undefined || wanted === key;
}

/** Only a target's last step stands for all instances when it has no key, as in the peers. */
export function targetContains(target: Target, address: InstanceAddress): boolean {
  if (target.kind === "module") return startsWith(address.module, target.module, true);
  const wanted = target.address;
  return (
    wanted.name === address.name &&
    wanted.type === address.type &&
    wanted.mode === address.mode &&
    selects(wanted.key, address.key) &&
    wanted.module.length === address.module.length &&
    startsWith(address.module, wanted.module, false)
  );
}

function startsWith(module: ModuleInstancePath, prefix: ModuleInstancePath, openEnded: boolean): boolean {
  return prefix.every(({ name, key }, depth) => {
    const step = module[depth];
    if (step?.name !== name) return false;
    return openEnded && depth === prefix.length - 1 ? selects(key, step.key) : key === step.key;
  });
}
