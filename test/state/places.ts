// A fresh, empty state on each kind of backend.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { CreateTableCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { afterAll, beforeAll } from "vitest";
import { Folder } from "../support/cli.js";
import { type Server, startMoto, startPostgres } from "../support/servers.js";
import { StateServer } from "./http-server.js";
import { oneAtATime } from "./one-at-a-time.js";
import { backendIn } from "./support.js";

// The table is created with a client of the test's own.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

export class Place {
  constructor(
    readonly type: string,
    readonly config: Record<string, unknown>,
    readonly env: Record<string, string> = {},
  ) {}

  /** A team member's working folder, with these other files. */
  folder(files: Record<string, string> = {}): Folder {
    const block = JSON.stringify({ terraform: { backend: { [this.type]: this.config } } });
    return new Folder({ "backend.tf.json": block, ...files }, this.env);
  }

  backend(folder = new Folder(), config = {}, env = {}) {
    return backendIn(folder.path, this.type, { ...this.config, ...config }, { ...this.env, ...env });
  }

  async store(folder?: Folder) {
    return (await this.backend(folder)).store("default");
  }
}

export const KINDS = ["local", "http", "pg", "s3 with a lock file", "s3 with DynamoDB"] as const;

/** Call in a `describe`, around which the servers run. */
export function usePlaces(): (kind: (typeof KINDS)[number]) => Promise<Place> {
  let moto: Server;
  let postgres: Server;
  beforeAll(async () => {
    [moto, postgres] = await Promise.all([startMoto().then(oneAtATime), startPostgres()]);
  });
  afterAll(() => Promise.all([moto?.stop(), postgres?.stop()]));

  return async (kind) => {
    const name = `test-${randomUUID()}`;
    if (kind === "http") return new Place("http", (await StateServer.start()).config);
    if (kind === "pg") return new Place("pg", { schema_name: `Odd "${name}` }, { PG_CONN_STR: postgres.url });
    if (kind === "local") {
      const { path } = new Folder();
      return new Place("local", { path: join(path, "shared.tfstate"), workspace_dir: join(path, "spaces") });
    }
    await fetch(`${moto.url}/${name}`, { method: "PUT" });
    if (kind === "s3 with DynamoDB") await createTable(moto.url, name);
    const locking = kind === "s3 with DynamoDB" ? { dynamodb_table: name } : { use_lockfile: true };
    const config = { bucket: name, key: "team/a b.tfstate", use_path_style: true, ...locking };
    return new Place("s3", config, { AWS_ENDPOINT_URL: moto.url });
  };
}

async function createTable(endpoint: string, TableName: string): Promise<void> {
  const credentials = { accessKeyId: "test", secretAccessKey: "test" };
  const client = new DynamoDBClient({ endpoint, region: "us-east-1", credentials });
  await client.send(
    new CreateTableCommand({
      TableName,
      BillingMode: "PAY_PER_REQUEST",
      KeySchema: [{ AttributeName: "LockID", KeyType: "HASH" }],
      AttributeDefinitions: [{ AttributeName: "LockID", AttributeType: "S" }],
    }),
  );
  client.destroy();
}
