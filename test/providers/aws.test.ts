import { expect, onTestFinished, test } from "vitest";
import { applyObject } from "../../src/lifecycle/apply.js";
import { importObject } from "../../src/lifecycle/import.js";
import { refreshObject } from "../../src/lifecycle/read.js";
import { upgradeObject } from "../../src/lifecycle/upgrade.js";
import { attributeOf } from "../../src/providers/schema-values.js";
import { startMoto } from "../support/servers.js";
import { describeWith, safeEnvironment } from "../support/tools.js";
import { converge, openPool, plain, plan, stored, temporaryFolder, typeFrom } from "./support.js";

describeWith(["providers", "moto"], "the AWS provider", () => {
  test("works from a cached schema, with identities, timeouts and write-only attributes", async () => {
    const moto = await startMoto();
    onTestFinished(() => moto.stop());
    const options = { environment: safeEnvironment({ AWS_ENDPOINT_URL: moto.url }), cacheDirectory: temporaryFolder() };
    const first = openPool(options);
    await first.schema("aws");
    await first.close();
    const pool = openPool(options);

    const groups = await typeFrom(pool, "aws", "aws_security_group");
    const rule = (port: number) => ({
      from_port: port,
      to_port: port,
      protocol: "tcp",
      cidr_blocks: ["10.0.0.0/8"],
      ...{ description: null, ipv6_cidr_blocks: null, prefix_list_ids: null, security_groups: null, self: null },
    });
    const config = { name: "web", tags: { a: "1" }, ingress: [rule(80)], timeouts: { delete: "1m" } };
    const created = await converge(groups, null, config);
    const upgraded = await upgradeObject(groups, stored(groups, created));
    expect(upgraded.object?.identity).toEqual(created.identity);
    const { object: refreshed } = await refreshObject(groups, upgraded.object ?? created);
    expect((await plan(groups, refreshed, config)).change?.action).toBe("no-op");
    expect((await plan(groups, refreshed, { ...config, tags: {} })).change?.action).toBe("update");
    expect((await plan(groups, refreshed, { ...config, name: "other" })).change?.action).toBe("replace");
    const imported = await importObject(groups, { identity: created.identity ?? created.value });
    expect(attributeOf(imported.object?.value, "id")).toEqual(attributeOf(created.value, "id"));
    expect(await applyObject(groups, { prior: refreshed, planned: null })).toMatchObject({
      object: null,
      diagnostics: [],
    });

    const parameters = await typeFrom(pool, "aws", "aws_ssm_parameter");
    const secret = { name: "p", type: "SecureString", value_wo: "hush", value_wo_version: 1 };
    const parameter = await converge(parameters, null, secret);
    expect(plain(parameter.value)).toMatchObject({ has_value_wo: true });
    expect(stored(parameters, parameter).attributes).not.toContain("hush");
  });
});
