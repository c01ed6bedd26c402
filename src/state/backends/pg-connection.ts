import pRetry from "p-retry";
import pg from "pg";
import { errorCode } from "../../diagnostics/thrown.js";

const BACKOFF = { retries: 4, minTimeout: 200 };
/** SQLSTATE classes: connection trouble, a rolled-back transaction, too many clients, a server going down or up. */
const TRANSIENT_STATE = /^(08|40|53300|57P0)/;

export type Query = <Row extends pg.QueryResultRow>(text: string, values?: unknown[]) => Promise<Row[]>;

function isTransient(cause: Error): boolean {
  const code = String(errorCode(cause));
  if (cause instanceof pg.DatabaseError) return TRANSIENT_STATE.test(code);
  return (
    /^E(CONN|PIPE|TIMEDOUT|AI_AGAIN|.*UNREACH)/.test(code) || /terminated|timeout|not queryable/.test(cause.message)
  );
}

/** One database session, opened when first needed and again if it breaks. */
export class PgConnection {
  private client: Promise<pg.Client> | undefined;
  /** Runs on each new session. Advisory locks end with the old one. */
  onConnect: ((query: Query) => Promise<void>) | undefined;

  constructor(private readonly configs: readonly pg.ClientConfig[]) {}

  /** `work` is run again from its start after a transient failure. */
  run<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const attempt = async (): Promise<T> => {
      this.client ??= this.connect();
      try {
        return await work(queryWith(await this.client));
      } catch (cause) {
        if (!(cause instanceof pg.DatabaseError) || isTransient(cause)) await this.close();
        throw cause;
      }
    };
    return pRetry(attempt, { ...BACKOFF, shouldRetry: ({ error }) => isTransient(error) });
  }

  async close(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.then((connected) => connected.end()).catch(() => {});
  }

  private async connect(): Promise<pg.Client> {
    let failure: unknown;
    for (const config of this.configs) {
      // An idle session that breaks is noticed by the next query.
      const client = new pg.Client(config).on("error", () => {});
      try {
        await client.connect();
        await this.onConnect?.(queryWith(client));
        return client;
      } catch (cause) {
        failure = cause;
        await client.end().catch(() => {});
      }
    }
    this.client = undefined;
    throw failure;
  }
}

function queryWith(client: pg.Client): Query {
  return async (text, values) => (await client.query(text, values)).rows;
}
