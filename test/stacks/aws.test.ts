import { afterAll, beforeAll, expect, test } from "vitest";
import { samplesFor } from "../docs/samples.js";
import { Folder } from "../support/cli.js";
import { type Server, sql, startMoto, startPostgres } from "../support/servers.js";
import { describeWith } from "../support/tools.js";

const FILES = {
  "main.tfcomponent.hcl": `
    required_providers {
      aws = { source = "hashicorp/aws", version = ">= 6.0" }
    }
    variable "stage" { type = string }
    variable "cidr" { type = string }
    provider "aws" "main" {
      config {
        region                  = "us-east-1"
        skip_metadata_api_check = true
        default_tags {
          tags = { Stage = var.stage }
        }
      }
    }
    component "network" {
      source    = "./network"
      inputs    = { cidr = var.cidr }
      providers = { aws = provider.aws.main }
    }
    component "iam" {
      source    = "./iam"
      inputs    = { name = var.stage, vpc = component.network.vpc }
      providers = { aws = provider.aws.main }
    }
    component "queue" {
      source    = "./queue"
      inputs    = { name = var.stage, subnet = component.network.subnet }
      providers = { aws = provider.aws.main }
    }
    output "vpc" {
      type  = string
      value = component.network.vpc
    }`,
  "main.tfdeploy.hcl": `
    deployment "test" {
      inputs = { stage = "test", cidr = "10.1.0.0/16" }
    }
    deployment "live" {
      inputs = { stage = "live", cidr = "10.2.0.0/16" }
    }`,
  "groundplan.stack.hcl": samplesFor(import.meta.url)[0],
  "network/main.tf": `
    variable "cidr" { type = string }
    resource "aws_vpc" "this" { cidr_block = var.cidr }
    resource "aws_subnet" "this" {
      vpc_id     = aws_vpc.this.id
      cidr_block = cidrsubnet(var.cidr, 8, 0)
    }
    output "vpc" { value = aws_vpc.this.id }
    output "subnet" { value = aws_subnet.this.id }`,
  "iam/main.tf": `
    variable "name" { type = string }
    variable "vpc" { type = string }
    data "aws_iam_policy_document" "trust" {
      statement {
        actions = ["sts:AssumeRole"]
        principals {
          type        = "Service"
          identifiers = ["ec2.amazonaws.com"]
        }
        condition {
          test     = "StringEquals"
          variable = "aws:SourceVpc"
          values   = [var.vpc]
        }
      }
    }
    resource "aws_iam_role" "this" {
      name               = "role-of-\${var.name}"
      assume_role_policy = data.aws_iam_policy_document.trust.json
    }`,
  "queue/main.tf": `
    variable "name" { type = string }
    variable "subnet" { type = string }
    resource "aws_sqs_queue" "this" {
      name = "queue-of-\${var.name}"
      tags = { Subnet = var.subnet }
    }`,
};

describeWith(["providers", "moto", "postgres"], "an AWS stack on moto, with its states in PostgreSQL", () => {
  let moto: Server;
  let postgres: Server;
  beforeAll(async () => {
    [moto, postgres] = await Promise.all([startMoto(), startPostgres()]);
  });
  afterAll(() => Promise.all([moto?.stop(), postgres?.stop()]));

  /** The VPCs, roles and queues that the cloud itself lists, as text. */
  async function listing() {
    const calls = { ec2: "DescribeVpcs", iam: "ListRoles", sqs: "ListQueues" };
    const answers = Object.entries(calls).map(async ([service, Action]) => {
      const Authorization = `AWS4-HMAC-SHA256 Credential=test/20250101/us-east-1/${service}/aws4_request, SignedHeaders=host, Signature=0`;
      return (
        await fetch(moto.url, { method: "POST", headers: { Authorization }, body: new URLSearchParams({ Action }) })
      ).text();
    });
    return (await Promise.all(answers)).join("");
  }

  test("applies from two folders at once, replans empty and is destroyed", async () => {
    const environment = { AWS_ENDPOINT_URL: moto.url, PG_CONN_STR: postgres.url };
    const [here, there] = [new Folder(FILES, environment), new Folder(FILES, environment)];
    const inBoth = (command: string) =>
      Promise.all([here.ok(`stack ${command} -deployment=test`), there.ok(`stack ${command} -deployment=live`)]);
    await here.ok("stack init");
    there.write({ ".terraform.lock.hcl": here.read(".terraform.lock.hcl") });
    await there.ok("stack init");

    for (const { stdout } of await inBoth("apply -auto-approve")) expect(stdout).toContain("4 added");
    expect(await sql(postgres.url, "SELECT name FROM shop.states ORDER BY name")).toEqual([
      { name: "live" },
      { name: "test" },
    ]);
    expect(here.has("stack.tfstate.d")).toBe(false);
    const outputs = JSON.parse((await here.ok("stack output -json")).stdout);
    const made = ["test", "live"].flatMap((stage) => [outputs[stage].vpc, `role-of-${stage}`, `queue-of-${stage}`]);
    const before = await listing();
    expect(made.filter((name) => before.includes(name))).toEqual(made);

    expect((await there.ok("stack plan")).stdout.match(/No changes/g)).toHaveLength(2);
    for (const { stdout } of await inBoth("destroy -auto-approve")) expect(stdout).toContain("4 destroyed");
    const after = await listing();
    expect(made.filter((name) => after.includes(name))).toEqual([]);
  }, 900_000);
});
