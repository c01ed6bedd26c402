// Real providers, named by registry address and taken from the mirror.
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Server, startMoto } from "../support/servers.js";
import { describeWith } from "../support/tools.js";
import { revealed, Sdk, TestStack } from "./stack.js";

function sdkFor(name: string, version: string): Sdk {
  return new Sdk({ name, version, parameter: { source: `registry.opentofu.org/hashicorp/${name}`, version } });
}

/** Takes a program through preview, up, refresh, an empty up and destroy. Gives the state after the first up. */
async function live(program: () => object | undefined, expected: string[], environment = {}) {
  const stack = new TestStack(environment);
  onTestFinished(() => stack.remove());
  expect((await stack.ok("preview", program)).changes.sort()).toEqual(expected);
  expect((await stack.ok("up", program)).changes.sort()).toEqual(expected);
  const state = await stack.resources();
  expect((await stack.ok("up", program)).changes).toEqual([]);
  await stack.ok("refresh");
  expect((await stack.ok("preview", program)).changes).toEqual([]);
  await stack.ok("destroy");
  expect(await stack.resources()).toEqual({});
  return state;
}

describeWith(["pulumi", "providers"], "random and tls", () => {
  test("preview, up, import, refresh and destroy", async () => {
    const uuid = "aabbccdd-eeff-0011-2233-445566778899";
    const state = await live(() => {
      const [random, tls] = [sdkFor("random", "3.9.0"), sdkFor("tls", "4.3.0")];
      const pet = random.resource("Pet", "pet", { length: 3 });
      random.resource("Password", "password", { length: 20, keepers: { Owner_Name: pet.id } });
      random.resource("Uuid", "uuid", {}, { import: uuid });
      const key = tls.resource("PrivateKey", "key", { algorithm: "ED25519", privateKeyPem: undefined });
      tls.resource("SelfSignedCert", "certificate", {
        privateKeyPem: key.privateKeyPem,
        dnsNames: ["example.test"],
        validityPeriodHours: 24,
        allowedUses: ["server_auth"],
      });
      return {
        fingerprint: tls.invoke("getPublicKey", { privateKeyPem: key.privateKeyPem }).publicKeyFingerprintSha256,
      };
    }, ["create certificate", "create key", "create password", "create pet", "import uuid"]);

    expect(state.password.outputs.keepers).toEqual({ Owner_Name: state.pet.id });
    expect(revealed(state.password.outputs.result)).toHaveLength(20);
    expect(state.uuid.outputs.result).toBe(uuid);
    expect(state.certificate.outputs.certPem).toContain("BEGIN CERTIFICATE");
  }, 300_000);

  test("importing a type that cannot be imported gives the provider's reason", async () => {
    const stack = new TestStack();
    onTestFinished(() => stack.remove());
    const program = () =>
      void sdkFor("tls", "4.3.0").resource("PrivateKey", "key", { algorithm: "RSA" }, { import: "key" });
    expect((await stack.run("preview", program)).messages("error")).toContain("Resource Import Not Implemented");
  });
});

describeWith(["pulumi", "providers", "moto"], "AWS", () => {
  let moto: Server;
  beforeAll(async () => {
    moto = await startMoto();
  });
  afterAll(() => moto.stop());

  async function ssm(action: string, input: object) {
    // moto tells services apart by the credential's scope.
    const authorization =
      "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/ssm/aws4_request, SignedHeaders=, Signature=";
    const headers = {
      authorization,
      "x-amz-target": `AmazonSSM.${action}`,
      "content-type": "application/x-amz-json-1.1",
    };
    return (await fetch(moto.url, { method: "POST", headers, body: JSON.stringify(input) })).json();
  }

  test("preview, up, import, refresh and destroy", async () => {
    await ssm("PutParameter", { Name: "by-hand", Type: "String", Value: "hush-hush" });
    const state = await live(
      () => {
        const aws = sdkFor("aws", "6.46.0");
        const provider = aws.provider("moto", {
          region: "us-east-1",
          maxRetries: "2",
          defaultTags: '[{"tags":{"Team":"infra"}}]',
        });
        const vpc = aws.resource("Vpc", "vpc", { cidrBlock: "10.0.0.0/16", tags: { Name: "main" } }, { provider });
        const ingresses = [443, 80].map((port) => ({
          fromPort: port,
          toPort: port,
          protocol: "tcp",
          cidrBlocks: ["10.0.0.0/8"],
        }));
        aws.resource("SecurityGroup", "group", { vpcId: vpc.id, ingresses }, { provider });
        aws.resource(
          "SsmParameter",
          "parameter",
          { name: "by-hand", type: "String", value: "hush-hush" },
          { import: "by-hand" },
        );
        return undefined;
      },
      ["create group", "create vpc", "import parameter"],
      { AWS_ENDPOINT_URL: moto.url },
    );

    expect(state.vpc.outputs.tagsAll).toEqual({ Name: "main", Team: "infra" });
    expect(state.group.outputs).toMatchObject({ vpcId: state.vpc.id, ingresses: [{}, {}] });
    expect(revealed(state.parameter.inputs.value)).toBe("hush-hush");
    expect(await ssm("DescribeParameters", {})).toMatchObject({ Parameters: [] });
  }, 600_000);
});
