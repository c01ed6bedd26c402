// Two resources of hashicorp/random, declared as in the SDK that `pulumi package add` generates.
import * as pulumi from "@pulumi/pulumi";

function randomPackage(): Promise<string | undefined> {
  const parameter = { format: 1, source: "registry.opentofu.org/hashicorp/random", version: "3.9.0" };
  return pulumi.runtime.registerPackage({
    baseProviderName: "groundplan",
    baseProviderVersion: "0.1.0",
    baseProviderDownloadUrl: "",
    packageName: "random",
    packageVersion: parameter.version,
    base64Parameter: btoa(JSON.stringify(parameter)),
  });
}

/** random_pet */
export class Pet extends pulumi.CustomResource {
  constructor(name: string, args: { prefix?: pulumi.Input<string>; length?: pulumi.Input<number> }) {
    super("random:index/pet:Pet", name, args, {}, false, randomPackage());
  }
}

/** random_password */
export class Password extends pulumi.CustomResource {
  declare readonly result: pulumi.Output<string>;

  constructor(name: string, args: { length: pulumi.Input<number>; keepers?: Record<string, pulumi.Input<string>> }) {
    super("random:index/password:Password", name, { ...args, result: undefined }, {}, false, randomPackage());
  }
}
