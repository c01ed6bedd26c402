import type { InstanceAddress, ModuleInstancePath, ProviderConfigAddress } from "../config/addresses.js";
import type { Provider } from "../providers/provider.js";
import type { Value } from "../values/value.js";

/** What a test puts in place of parts of a configuration. Each method gives undefined to leave a part as it is. */
export interface StandIns {
  /** Answers for one instance, whose real provider then need not be configured. */
  provider(address: InstanceAddress, config: ProviderConfigAddress): Promise<Provider> | undefined;
  /** Whether a configuration is a mock, so that its real provider must never be configured. */
  mocks(config: ProviderConfigAddress): boolean;
  providerConfig(config: ProviderConfigAddress): Value | undefined;
  /** The outputs of a module instance in which nothing is to be evaluated. Any that is left out is null. */
  moduleOutputs(path: ModuleInstancePath): ReadonlyMap<string, Value> | undefined;
}
